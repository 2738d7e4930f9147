sample:
  data: .sample-data              # states, uploads and the record
  chat-timeout: 2m                # how long a model may stay silent

skills:
  console:
    enabled: true
    path: /                       # in place of /skills
    links: {Chat: chat.html}
  repository:
    type: file                    # uploads to /api/versions wait here for their release
  user-home: ${sample.data}/home
  project-dir: ${sample.data}/project
  roots:
    # bundled keeps its default roots: skills/ of this jar, and any jar of skills that you add as a dependency
    user: [classpath:sample/user]
    project-plugin: [classpath:sample/plugins]
    project: [classpath:sample/project]
  defaults:
    active: [code-review, csv-profile]
  watch:
    enabled: true
  mcp:
    enabled: true
  shell:
    skills: [csv-profile]         # takes effect with --skills.shell.enabled=true

server:
  address: 127.0.0.1
  shutdown: immediate             # open event streams would hold a graceful one for 30 s
  tomcat.max-swallow-size: -1     # lets a browser read the refusal of an upload that is too large

management:
  endpoints.web.exposure.include: [health, metrics, skills, skillranking, skillversions]
  endpoint.health.show-details: always

spring:
  servlet.multipart: { max-file-size: 30MB, max-request-size: 31MB }
  application.name: skill-sample
  main.banner-mode: "off"
  mvc.problemdetails.enabled: true
  ai:
    openai:                       # with neither of these, the chat shows the request that it would send
      api-key: ${OPENAI_API_KEY:}
      base-url: ${OPENAI_BASE_URL:}
    model:
      embedding: none
      image: none
      moderation: none
      audio: { speech: none, transcription: none }
    mcp.server:
      name: skill-sample
      protocol: STREAMABLE
      annotation-scanner.enabled: false
