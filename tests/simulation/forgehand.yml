connectors:
  main:
    provider: gitea
    url: https://forge.invalid
    repositories: [acme/*]
    webhook_secret: {env: HOOK_SECRET}
    actors:
      smithy: {username: smithy, token: {env: SMITHY_TOKEN}}
      coordinator: {username: coordinator, token: {env: COORDINATOR_TOKEN}}
coordinator:
  repositories: [acme/app]
projects:
  app: {repository: acme/app, pipeline: autonomous, trigger: {schedule: "0 8 * * 1"}}
model:
  api_key: {env: MODEL_KEY}
