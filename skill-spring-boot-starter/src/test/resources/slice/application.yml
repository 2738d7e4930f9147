skills:
  roots:
    project: ["~/team-skills", "classpath:slice/skills"]
    user: ["${user.home}/.claude/skills"]
  defaults.active: [greet, uploaded-later]
  store.type: jdbc
  watch.enabled: true
  repository.type: jdbc
spring.datasource.url: jdbc:h2:mem:production
