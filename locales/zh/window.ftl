# The window that a double-click opens.

pick-app = 请选择 DeepSeek Harness 应用
cancelling = 正在取消…
confirm-removal = 要从 DSH 中移除 Codex 吗？
confirm-removal-body = 将移除插件、插件设置及其自带的 Codex。DSH 会话和 Codex 登录状态会保留。
question-replace = 要替换其他 Codex 插件吗？
question-replace-body = 配置“{ $profile }”中的 { $plugins } 无法与本插件同时使用。
question-switch = 要启用插件吗？
question-switch-body = 插件在配置“{ $profile }”中已被停用。
window-sign-in = 登录 Codex
window-sign-in-body = 插件已安装。请在浏览器中用 ChatGPT 账号登录后使用。
window-removed = 已从 DSH 中移除 Codex
window-fix = 解决办法：{ $hint }
button =
    { $action ->
        [install] 安装
        [update] 更新
        [repair] 修复
        [remove] 移除
        [choose-app] 选择应用…
        [sign-in] 登录
        [later] 稍后
        [open-dsh] 打开 DSH
        [show-log] 查看日志
        [try-again] 重试
        [yes] 是
        [no] 否
        [cancel] 取消
       *[close] 关闭
    }
window-title = Codex for DSH 安装程序
progress-bytes = { $step }：{ $done } / { $total } MB
progress = { $step }…
start-no-dsh = 请安装或更新 DeepSeek Harness 应用后重试，或手动选择它的位置。
start-found =
    已找到 DeepSeek Harness{ $version ->
        [none] { "" }
       *[other] { " " }{ $version }
    }：
    { $location }
start-install = 在 DeepSeek Harness 中使用 Codex
start-install-body = 将下载 Codex 并添加插件 { $offered }，仅对当前用户生效，无需管理员权限。
start-update = 可以更新
start-update-body = 已安装插件 { $installed }，可更新到 { $offered }。
window-installed = Codex 已安装
start-installed-body = 已安装插件 { $installed }。“修复”会检查所有文件并恢复损坏的部分。
working-install = 正在安装
working-repair = 正在修复
working-remove = 正在移除
working-sign-in = 正在登录
working-browser = 请在浏览器中继续…
working-start = 正在准备…
ready-restart = DSH 正在运行：请完全退出后重新打开，仅关闭窗口无效。
ready-sign-in = 使用前，请在 DSH 的“设置 > 模型”中登录。
ready-use = 在 DSH 中新建会话并选择 Codex 模型即可使用。
window-failed =
    { $kind ->
        [no-dsh] 未找到可用的 DeepSeek Harness
        [network] 网络连接失败
        [mismatch] 文件未通过校验
        [plugin-command] DSH 未能更改插件
        [locked] 另一个安装程序正在运行
        [usage] 设置有问题
       *[other] 未能完成
    }
window-cause = 原因：{ $cause }
question-default = 让新会话默认使用 Codex？
question-default-body = 这样就不需要 DeepSeek 密钥。之后可随时在 DSH 的 Codex 设置中更改。
ready-default = DSH 的新会话现在默认使用 Codex。
