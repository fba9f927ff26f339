# A forge inside a VPC, Bedrock with no stored key, secrets of your own, and a larger worker for one repository.
connectors:
  main:
    provider: gitlab
    url: https://gitlab.internal.example.com
    repositories: [acme/*]
    webhook_secret: {secret: gitlab/webhook}
    actors:
      smithy: {username: smithy, token: {secret: gitlab/smithy}}

model:
  provider: bedrock
  name: eu.anthropic.claude-opus-5-6

network:
  vpc: vpc-0123456789abcdef0
  subnets: [subnet-0123456789abcdef0, subnet-0123456789abcdef1]

worker:
  image: 111122223333.dkr.ecr.eu-west-1.amazonaws.com/forgehand-worker:1
  repositories:
    acme/monolith:
      image: 111122223333.dkr.ecr.eu-west-1.amazonaws.com/forgehand-worker-java:1
      cpu: 4096
      memory: 16384
      disk: 60
