# Where the stack departs from cdk-nag's AWS Solutions rules. `at` is a construct's path; `about` is a part of the finding.
- rule: APIG4
  at: Gateway/Api/*
  because: Each function checks its own callers, by a webhook's signature, a worker's token or a user's token.
- rule: ECS4
  at: Workers/Cluster
  because: Container Insights bills its own metrics, and a run's timeline already tells what each task did.
- rule: IAM5
  at: Functions/*Role/*
  about: "Resource::*"
  because: >-
    Answering a task token, listing tasks and Lambda's network interfaces take no resource.
    test_template.py lists the actions that may have this.
- rule: IAM5
  at: Functions/*Role/*
  about: [<StorageBucket, <StorageTable, ":task/<WorkersCluster", ":task-definition/forgehand-worker-", ":execution:forgehand_", ":stateMachine:forgehand_"]
  because: Objects, indexes, tasks, revisions and executions inside this stack's own resources, named at run time.
- rule: IAM5
  at: Workers/ExecutionRole/*
  about: "Resource::*"
  because: ecr:GetAuthorizationToken takes no resource. Pulling is limited to the images' repositories.
- rule: IAM5
  at: Bedrock/Role/*
  about: anthropic.*
  because: A workflow's step may name another of Anthropic's models, and a profile routes to several regions.
- rule: L1
  at: Functions/*
  because: The runtime is pinned to the version that the layer's wheels and bytecode are built for.
- rule: S1
  at: Storage/Bucket/*
  because: Only this stack's functions and the links that they sign reach the bucket. CloudTrail can audit it.
- rule: [SF1, SF2]
  at: Machines/*
  because: An execution keeps its own history for 90 days, and every state's work is logged by the step function.
- rule: SMG4
  at: Storage/Secret*
  because: A forge or the model's provider issues these values. `forgehand secrets push` replaces them.
- rule: SQS3
  at: Bus/DeadLetters/*
  because: This is the dead-letter queue.
- rule: VPC7
  at: Network/Vpc/*
  because: Nothing can connect to a worker. To watch or filter what leaves, give `network` a VPC of your own.
- rule: [CFR1, CFR2]
  at: Edge/Distribution/*
  because: The files are public code and the API checks a token. A firewall would cost more than twice the idle stack.
- rule: [CFR3, S1]
  at: [Edge/Distribution/*, Edge/Bucket/*]
  because: The files hold no data, and the gateway logs each call to the API.
- rule: CFR4
  at: Edge/Distribution/*
  because: CloudFront's own certificate takes no minimum version of TLS, and no domain is required of the operator.
- rule: COG1
  at: Edge/Users/*
  because: A password needs 14 characters, in place of a mix of kinds.
- rule: [COG2, COG8]
  at: Edge/Users/*
  because: Only invited people can sign in. A second factor is not asked for, and threat protection is billed by user.
- rule: [IAM4, IAM5, L1]
  at: Custom::CDKBucketDeployment*
  because: The CDK's own function, which runs only during a deploy and copies the dashboard from the assets to its bucket.
