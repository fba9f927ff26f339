# Every workflow is on. Only `connectors`, one actor and `model` are required: see docs/configuration.md.
connectors:
  main:
    provider: gitea
    url: https://git.example.com
    repositories: [acme/*]
    webhook_secret: {env: HOOK_SECRET}
    actors:
      smithy: {username: smithy, token: {env: SMITHY_TOKEN}}
      architect: {username: architect, token: {env: ARCHITECT_TOKEN}}
      coordinator: {username: coordinator, token: {env: COORDINATOR_TOKEN}}

model:
  provider: anthropic
  api_key: {env: MODEL_KEY}

coordinator:
  repositories: [acme/api, acme/web]

projects:
  api:
    repository: acme/api
    trigger: {schedule: "0 8 * * 1", timezone: Europe/Berlin}

alarms:
  email: platform@example.com
