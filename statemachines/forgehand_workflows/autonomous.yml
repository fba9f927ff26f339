# Specialist roles study a project, and the three things that they agree it needs most become tickets.
name: autonomous
actor: smithy
role: roles/panelist.md
opening: prompts/autonomous/project.md
briefings: [guidance, knowledge]

starts_when: schedule

steps:
  ReadProject: {action: project.read, wake_worker: true, outcomes: {turned_off: TurnedOff}}
  CheckoutSource: {survey: source}
  BootstrapProject: {survey: stack}
  LoadContext: {survey: context}
  LoadCodeMap: {survey: code_map, options: {tokens: $project.map_tokens}}
  LoadScans: {survey: scans, options: {patterns: $project.sarif}}
  LoadRuns: {action: project.read_history}
  Triage: {action: panel.triage, outcomes: {backlog_full: WriteRunResult}}

  SkillRounds:
    agent: prompts/autonomous/propose.md
    returns: findings
    status: Each role is studying the project.
  CheckEvidence: {survey: evidence, options: {paths: $findings.paths}}
  PoolFindings: {action: panel.pool, outcomes: {nothing: WriteRunResult}}
  RankFindings:
    agent: prompts/autonomous/rank.md
    returns: ranking
    status: Each role is ranking the candidates.
  CheckConvergence:
    action: panel.count
    outcomes: {consensus: WriteTickets, disagreement: RankFindings, no_consensus: WriteRunResult}

  WriteTickets: {action: tickets.write}
  WriteRunResult:
    action: tickets.record
    outcomes:
      written: Written
      dry_run: DryRun
      nothing: NothingToWrite
      no_consensus: NoConsensus
      backlog_full: BacklogFull

  Written: {end: done, status: The tickets are written.}
  DryRun: {end: done, status: "This was a dry run, so no ticket was written."}
  NothingToWrite: {end: done, status: No finding qualified for a ticket.}
  NoConsensus: {end: done, status: "The roles reached no consensus, so no ticket was written."}
  BacklogFull: {end: done, status: "Untouched tickets already fill max_tickets, so the project was not analysed."}
  TurnedOff: {end: cancelled, status: The repository turns this workflow off in .smithy/config.yml.}
