# What Codex mode says in the transcript, in the language that the user writes in.

progress-read = 读取 { $subjects }
progress-edit = 修改 { $subjects }
progress-write = 写入 { $subjects }
progress-run = 运行 { $subjects }
progress-search = 查找 { $subjects }
progress-web = 上网搜索 { $subjects }
progress-fetch = 获取 { $subjects }
progress-plan = 更新计划
progress-ask = 向你提问
progress-use = 调用 { $subjects }
progress-comma = ，
progress-list = 、
progress-more = { " " }及另外 { $count } 项
progress-sentence = 正在{ $phrases }。
mode-continues = Codex 模式：继续执行计划（还剩 { $count } 项）
