# What Codex mode says in the transcript, in the language that the user writes in.

progress-read = reading { $subjects }
progress-edit = editing { $subjects }
progress-write = writing { $subjects }
progress-run = running { $subjects }
progress-search = searching for { $subjects }
progress-web = searching the web for { $subjects }
progress-fetch = fetching { $subjects }
progress-plan = updating the plan
progress-ask = asking you a question
progress-use = using { $subjects }
progress-comma = { ", " }
progress-list = { ", " }
progress-more = { " " }and { $count } more
progress-sentence = { $phrases }.
mode-continues = Codex mode: continuing the plan ({ $count } left)
