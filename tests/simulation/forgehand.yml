connectors:
  main:
    provider: gitea
    url: https://forge.invalid
    repositories: [acme/*]
    webhook_secret: {env: HOOK_SECRET}
    actors:
      smithy: {username: smithy, token: {env: SMITHY_TOKEN}}
      coordinator: {username: coordinator, token: {env: COORDINATOR_TOKEN}}
      architect: {username: architect, token: {env: ARCHITECT_TOKEN}}
coordinator:
  repositories: [acme/app]
projects:
  app: {repository: acme/app, pipeline: autonomous, trigger: {schedule: "0 8 * * 1"}}
worker: {max_workers: 2, idle_seconds: 0}
model:
  api_key: {env: MODEL_KEY}
