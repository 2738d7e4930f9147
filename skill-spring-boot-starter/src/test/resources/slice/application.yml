skills:
  roots:
    project: ["~/team-skills", "classpath:slice/skills"]
    user: ["${user.home}/.claude/skills"]
  defaults.active: [greet]
  store.type: jdbc
  watch.enabled: true
  repository.type: jdbc
  sources.git.team.uri: file:/no/such/remote.git
spring.datasource.url: jdbc:h2:mem:production
