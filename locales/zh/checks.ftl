# The findings of `doctor`, and of the health check on the settings page.

fix-mend = 请解决该问题后重新运行
check-skipped = 未检查
check-grade =
    { $grade ->
        [ok] 正常
        [warning] 警告
        [problem] 问题
       *[skipped] 跳过
    }
check-fix = 解决办法：{ $fix }
bundle-gone = 已不在配置中
bundle-another = 配置指向的插件包与已安装的不同
bundle-no-tarball = 它的压缩包已丢失，所有插件命令都会因此失败
bundle-off = 已停用
bundle-intact = { $version }，{ $count } 个文件完好
codex-gone = 所选的 Codex 已不存在
bundle-unrecorded = 在配置中，但数据目录里没有它的记录
bundle-absent = 未安装
dsh-unusable = 没有可用的 DSH
dsh-no-cli = 应用的命令行缺失
dsh-found =
    { $version ->
        [none] 未知版本
       *[other] { $version }
    }，位于 { $path }
profile-interrupted = 对它的一次修改被中断了
profile-damaged = 它的某个文件已损坏
profile-clash = `{ $plugin }` 无法与本插件同时运行
fix-replace = 请运行 `dsh-codex-setup --profile { $profile } --replace`
profile-source-gone = 任何更新都会失败：插件 `{ $plugin }` 的来源已不存在
fix-source = 请放回 `{ $source }`，或移除该插件
profile-unloadable = DSH 无法加载它
fix-profile = 请修复 DSH 指出的文件，或移除它指出的插件
files-damaged =
    { $count ->
        [1] `{ $file }` 缺失或已被改动
       *[other] 有 { $count } 个文件缺失或已被改动，例如 `{ $file }`
    }
fix-repair = 请运行 `dsh-codex-setup doctor --fix --profile { $profile }`
network-invalid = 网络设置无效
network-way =
    { $server }（{ $proxy ->
        [none] 未设置代理
       *[other] 经由代理 { $proxy }
    }）
fix-proxy = 请检查网络连接，或用 `dsh-codex-setup doctor --fix --proxy URL` 设置代理
network-unreached = 无法连接 { $way }
network-gateway = { $way }返回了 { $status }
network-shell-only = 已连接 { $way }，但应用可能无法从此终端获得该代理
fix-save-proxy = 请用 `dsh-codex-setup doctor --fix --proxy URL` 保存该代理
network-reached = 已连接 { $way }
fix-certificate = 如果你的网络会检查 HTTPS，请在 `env` 设置中指定 CODEX_CA_CERTIFICATE
codex-dead = 它无法启动
fix-codex = 请解决它指出的问题；也可能是安全软件阻止了它
codex-config = 它无法读取自己的配置
fix-config = 请修复 `{ $file }`
codex-ours = { $version }，所有文件的哈希均正确
codex-own = { $version }，位于 { $path }
contained =
    { $models } 个模型都只获得了 DSH 的工具{ $hooks ->
        [0] { "" }
       *[other] ；托管钩子：{ $hooks } 个
    }
hook-origin = { $event }，来自 { $file }
contained-managed = 某项托管设置破坏了隔离
contained-not = Codex 仍保留了自己的能力
contained-unknown = 隔离检测未能完成
sandbox-chosen = Codex 配置所选的沙箱
sandbox-unelevated = 无需管理员权限的沙箱
sandbox-state = 它的状态是 `{ $status }`
sandbox-works = 命令可以在{ $kind }中运行
sandbox-fails = 命令无法在{ $kind }中运行
fix-sandbox = 请在 Codex 中设置沙箱，或修改其 config.toml 中的 `windows.sandbox`
login-unconfirmed = 服务器未能确认登录状态
login-none = 尚未登录
login-key = API 密钥，只有 `--live` 会实际验证它
login-needless = Codex 的提供方无需登录
login-plan = ChatGPT，套餐 { $plan }，已用 { $used }% 的额度
fix-quota = 请等待额度重置
sidecar-answers = { $version } 回应正常，位于 { $path }
sidecar-mute = `{ $path }` 没有回应
models-no-list = 未能获取列表
models-listed = { $count } 个，默认为 { $model }
models-none = Codex 没有列出任何模型
fix-models = 请重新登录，或用 `model` 设置指定模型
live-works = { $model } 调用了工具并复述了结果
fix-live = 请再试一次，仍不行则用 `model` 设置换一个模型
live-failed = 模型请求失败
live-no-call = { $model } 没有调用工具
live-no-echo = { $model } 没有复述工具的结果
with-code = { $summary }（{ $code }）
settings-valid = 有效
settings-invalid = 无效
step-examine = 正在检查配置 `{ $profile }`
repair-was = 此前：{ $fault }
repair-done = 已完成；如果 DSH 正在运行，请重启它
repair-failed = 修复失败
fix-login = 请运行 `dsh-codex-setup login`
login-not-allowed = 尚未按设置 `login` 指定的方式和工作区登录
login-expired = 登录已过期或已被撤销
fix-spend = 已达到支出上限：请联系工作区所有者提高上限
fix-env-key = 请在 `{ $file }` 中加入一行 `{ $name }=你的密钥`
env-key-unset = 提供方从 `{ $name }` 读取密钥，但该变量未设置
env-key-shell = 提供方的 `{ $name }` 只在当前终端中设置，应用可能读不到
default-codex = 新会话使用 Codex
default-keyless = 新会话使用 `{ $provider }`，但缺少它的密钥 `{ $name }`
fix-default = 运行 `dsh-codex-setup --default --profile { $profile }`，让新会话改用 Codex
default-other = 新会话使用 `{ $provider }`
network-stalls = { $way } 能响应 HTTP，但 WebSocket 没有响应
fix-stall = Codex 会在几秒后改用 HTTP；设置 `transport: http` 可以省去这段等待
search-not-ours = 由 DSH 自己搜索，因为当前的提供方或设置不允许 Codex 搜索
search-failed = 网页搜索失败
search-found = 搜索“{ $query }”找到 { $count } 个来源
live-lite-shape = 每次回复只能调用一个工具：后端拒绝了允许多个调用的请求格式
live-full-shape = 每次回复可以调用多个工具
codex-awaited = 尚未下载；DSH 会在首次使用时下载
bundle-not-loaded = 已按名称安装，DSH 尚未加载
