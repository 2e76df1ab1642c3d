# What Codex mode says in the transcript, in the language that the user writes in.

progress-read = { $subjects } 읽는 중
progress-edit = { $subjects } 수정 중
progress-write = { $subjects } 작성 중
progress-run = { $subjects } 실행 중
progress-search = { $subjects } 검색 중
progress-web = 웹에서 { $subjects } 검색 중
progress-fetch = { $subjects } 가져오는 중
progress-plan = 계획 갱신 중
progress-ask = 질문 준비 중
progress-use = { $subjects } 사용 중
progress-comma = { ", " }
progress-list = { ", " }
progress-more = { " " }외 { $count }개
progress-sentence = { $phrases }입니다.
mode-continues = Codex 모드: 계획을 계속 진행합니다({ $count }개 남음)
