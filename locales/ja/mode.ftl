# What Codex mode says in the transcript, in the language that the user writes in.

progress-read = { $subjects } を読み込み中
progress-edit = { $subjects } を編集中
progress-write = { $subjects } に書き込み中
progress-run = { $subjects } を実行中
progress-search = { $subjects } を検索中
progress-web = { $subjects } をウェブで検索中
progress-fetch = { $subjects } を取得中
progress-plan = 計画を更新中
progress-ask = 質問を準備中
progress-use = { $subjects } を使用中
progress-comma = 、
progress-list = 、
progress-more = { " " }ほか { $count } 件
progress-sentence = { $phrases }です。
mode-continues = Codex モード：計画を続行します（残り { $count } 件）
