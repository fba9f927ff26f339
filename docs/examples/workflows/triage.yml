# Labels each new issue, and asks for what is missing.
name: triage
actor: smithy
role: roles/triager.md
opening: prompts/issue.md
enabled: false

starts_when: issue.opened
cancels_when: issue.closed

steps:
  read: {action: issue.read}
  classify:
    agent: prompts/triage.md
    tools: [Read, Grep, Glob]
    budget_usd: 0.5
    returns: answer
    fields:
      kind: [bug, feature, question]
      outcome: [clear, unclear]
      question: What to ask the reporter, if it is unclear.
    outcomes: {clear: label, unclear: ask}
  ask:
    action: comment.post
    options: {text: "{{ answer.question }}"}
  label:
    action: label.add
    options: {label: "kind/{{ answer.kind }}"}
  triaged: {end: done}
