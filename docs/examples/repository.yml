# A repository's .smithy/config.yml.
setup: npm ci
verify:
  - npm run lint
  - npm test
after_ready: attend
limits:
  run_usd: 7.5
workflows:
  triage: true
  careful-development:
    options: {second_approver: the payments team}
