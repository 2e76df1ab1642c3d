# One message for each variant of `Error`. Its `.hint` is the advice, wherever the error is shown.
# `$said` quotes another program or the system.

## Advice that several errors share

advice-update = 请运行 `dsh-codex-setup update`
advice-doctor = 请运行 `dsh-codex-setup doctor`
advice-sign-in = 请运行 `dsh-codex-setup login`，或在 DSH 的“设置 > 模型”中登录
advice-connection = 请检查网络连接，或用 `--proxy URL` 指定代理
advice-transport = 请检查网络连接和代理，并尝试设置 `transport: http`
advice-credentials = 服务器需要的凭据缺失或已过期
advice-address = 请检查地址；镜像可能还没有这个版本
advice-wait = 请稍后重试
advice-install-app = 请安装 DeepSeek Harness 应用，或用 `--dsh PATH` 指明其位置

## Anywhere

cancelled = 已取消
file =
    { $fault ->
        [not-found] 找不到 `{ $path }`
        [denied] 没有权限访问 `{ $path }`
        [disk-full] 磁盘空间不足，无法写入 `{ $path }`
        [encoding] `{ $path }` 不是 UTF-8 编码
       *[other] 文件操作失败，系统报告：{ $said }
    }
    .hint =
        { $fault ->
            [disk-full] 请释放一些磁盘空间后重试
            [encoding] 请以 UTF-8 编码保存该文件
           *[other] { "" }
        }
not-deleted = { $cause }
    .hint = 请关闭 DSH 后重试
not-started = 无法启动 `{ $program }`，系统报告：{ $said }
    .hint = 可能是安全软件或禁止运行程序的磁盘阻止了它
internal = 内部错误：{ $said }
bad-seconds = `{ $variable }` 必须是秒数，而不是 `{ $value }`

## The command line

bad-usage = { $cause }
    .hint = 请运行 `dsh-codex-setup --help`
update-takes-no-profile = `update` 会更新所有配置，因此不接受 `{ $option }`
    .hint = 请去掉该选项
no-dry-window = 窗口不支持试运行
    .hint = 请运行 `dsh-codex-setup install --dry-run`
no-window = 只有 Windows 和 macOS 上才有窗口
    .hint = 请运行 `dsh-codex-setup install`
logon-as-system = `logon` 不能以 root 或 SYSTEM 身份运行
    .hint = 请让系统以各个用户的身份启动它，参见 docs/fleet.md
bad-api-key = 标准输入{ $cause }
    .hint = 请只提供密钥本身

## The store

no-data-folder = 此用户没有本地数据文件夹
    .hint = 请将 `DSH_CODEX_HOME` 设为你自己的文件夹
foreign-store = `{ $folder }` 中已有其他文件，例如 `{ $example }`
    .hint = 请将 `DSH_CODEX_HOME` 设为新的或空的文件夹
store-locked = 另一次运行正持有锁 `{ $lock }`
    .hint = 请等待它结束，或将 `DSH_CODEX_LOCK_TIMEOUT` 设为要等待的秒数
newer-store = 此数据目录已由更新的版本安装过
    .hint = 请运行已安装的 `dsh-codex-setup`，而不是这个副本
path-not-unicode = 本次安装涉及的某个路径不是有效的 Unicode
    .hint = 请使用名称为 UTF-8 的文件夹
bad-signature = 签名无效，系统报告：{ $said }
    .hint = 请重新下载安装程序
copy-blocked = macOS 拒绝运行 `{ $copy }`
    .hint = 请联系管理员允许它运行，或安装 pkg

## Settings and policy

settings-not-json = `{ $file }` 不是有效的 JSON 对象（第 { $line } 行）
    .hint = 请修正该文件，或删除它以恢复默认设置
settings-too-new = `{ $file }` 的格式为 { $format }，而此版本只能读取格式 1
    .hint = { advice-update }
settings-format-odd = `{ $file }` 的格式为 { $format }，而此版本只能读取格式 1
    .hint = 请删除键 `format`
bad-setting = { $origin }中的设置 `{ $key }` 有误：{ $cause }
    .hint = 请修正或删除该设置
row-not-mapping = 行 `dsh-codex` 的 `config` 不是映射
    .hint = { bad-setting.hint }
no-such-command = 设置 `command` 有误：找不到程序 `{ $command }`
    .hint = 请给出 Codex 的完整路径，或删除该设置以使用固定的版本
policy-unreadable = 无法读取策略 `{ $file }`：{ $cause }
policy-too-large = 无法读取策略 `{ $file }`：文件大于 1 MB
policy-encoding = 无法读取策略 `{ $file }`：编码既不是 UTF-8，也不是带字节顺序标记的 UTF-16
    .hint = 请以 UTF-8 编码保存该文件
policy-not-toml = 策略 `{ $file }` 的第 { $line } 行不是有效的 TOML
    .hint = 请用英文引号括起文本，Windows 路径请用单引号
bad-policy-key = 策略 `{ $file }` 中的键 `{ $key }` 有误：{ $cause }
    .hint = 请修正或删除该键
bad-machine-policy = { $cause }
    .hint = 需要管理员处理：{ $remedy }
policy-unprotected = 策略 `{ $file }` 被拒绝，因为管理员以外的人也能修改 `{ $open }`
    .hint = 需要管理员运行 { $commands }
no-policy-given = 未提供策略
    .hint = 请传入 `--from FILE`，或 `update.mode=off` 这样的键
pair-without-value = 某个参数缺少 `=`
    .hint = 请写成 KEY=VALUE，例如 `update.mode=off`
key-inside-value = `{ $key }` 中的 `{ $name }` 不是表
    .hint = { pair-without-value.hint }
policy-not-placed = { $cause }
    .hint = 请以 root 或管理员身份运行

## The network

bad-address = { $what }不是 HTTP 地址
    .hint = 请写出完整地址，例如 `https://mirror.example/path/`
bad-proxy = 代理不是 HTTP 或 SOCKS 地址
    .hint = 请写成 `http://proxy.example:8080` 或 `socks5h://127.0.0.1:1080` 的形式
bad-certificate-file = `{ $file }` 不是 PEM 文件
bad-registry-token = npm 设置中的仓库令牌含有控制字符
bad-hash = `{ $given }` 不是 SHA-512 哈希
    .hint = 请给出 `sha512-` 加 base64（即 npm 输出的形式），或 128 位十六进制数字
no-https = 无法初始化 HTTPS，系统报告：{ $said }
unreachable = 无法下载 { $way }，系统报告：{ $said }
    .hint = { advice-connection }
stalled = 无法下载 { $way }：{ $seconds } 秒内没有收到数据
    .hint = { advice-connection }
untrusted = 无法下载 { $way }，系统报告：{ $said }
    .hint = 如果你的网络会检查 HTTPS，请把它的证书加入系统的信任库
refused = { $address } 返回了状态 { $status }
    .hint =
        { $status ->
            [401] { advice-credentials }
            [403] { advice-credentials }
            [404] { advice-address }
            [410] { advice-address }
            [407] 请用 `--proxy http://USER:PASSWORD@HOST:PORT` 指定代理
           *[other] { "" }
        }
busy = { $address } 返回了状态 { $status }
    .hint = { advice-wait }
download-too-large = { $address } 超过了允许的 { $limit } 字节
download-changed = { $address } 的哈希不匹配：应为 { $expected }，实为 { $found }
    .hint = 镜像、代理或登录页面改动了该文件，请更换下载源

## DSH

no-home = 此用户没有主文件夹
    .hint = 请传入 `--dsh-home DIR`
bad-profile-name = `{ $name }` 不是有效的配置名称
    .hint = 配置应使用简单的名称，例如 `desktop` 或 `web`
no-app = 找不到 DeepSeek Harness 应用；已查找：{ $looked }{ $unrelated }
    .hint = { advice-install-app }；如使用独立的 `dsh`，请加上 `--profile web`
no-dsh = 未找到 `dsh` 命令或桌面应用；已查找：{ $looked }{ $unrelated }
    .hint = 如果你用 npx 启动 DSH，请先运行一次 `npx @deepseek-ai/dsh --version`；如果它在某个 Python 环境中，请先激活该环境；否则请安装 DeepSeek Harness，或用 `--dsh 路径` 指定
unrelated-app = `{ $path }` 是社区的“DSH Desktop”，属于另一个产品，不受支持
    .hint = { advice-install-app }
dsh-missing = `{ $path }` 不存在
    .hint = 请为 `--dsh` 提供应用的文件夹或 `dsh` 可执行文件
not-dsh = `{ $path }` 既不是 DeepSeek Harness 应用，也不是 `dsh` 命令
    .hint = { dsh-missing.hint }
desktop-needs-app = `{ $path }` 是独立的 `dsh`，而配置 `desktop` 只能由应用修改
    .hint = 请为 `--dsh` 提供应用的文件夹，或使用 `--profile web`
app-version-unknown = 无法读取 `{ $app }` 处应用的版本
    .hint = 请重新安装 DeepSeek Harness
app-too-old = `{ $app }` 处的 DeepSeek Harness { $version } 过旧：插件需要 { $oldest } 或更高版本
    .hint = 请更新 DeepSeek Harness 后重新运行
app-unreadable = 无法读取 `{ $archive }`
    .hint = { app-version-unknown.hint }
no-host-cli = `{ $archive }` 中没有宿主命令行
    .hint = 请运行 `dsh-codex-setup update`，或重新安装 DeepSeek Harness
dsh-not-started = { $cause }
    .hint = 请确认 DSH 本身能够启动
manifest-damaged = `{ $file }` 已损坏：{ $cause }
    .hint = DSH 同样无法启动此配置；请修复该文件后重新运行
not-yaml = `{ $file }` 不是有效的 YAML（第 { $line } 行附近）
    .hint = 请修复该文件后重新运行
yaml-not-editable = 无法安全地修改 `{ $file }`
    .hint = 请从中删除指向 Codex 的默认值后重新运行
dsh-is-writing = DSH 仍在修改 `{ $file }`
    .hint = 请等待 DSH 完成安装后重新运行
changed-meanwhile = `{ $file }` 在此期间被修改了
    .hint = 请重新运行
plugin-command-failed = DSH 的插件命令在 `{ $folder }` 中失败：{ $said }
    .hint = 加上 `--verbose` 再运行一次，可查看它的全部输出
plugin-command-stuck = DSH 的插件命令未能在 { $seconds } 秒内完成
    .hint = 请加上 `--verbose` 重新运行，以查看它停在哪里
no-package-manager = DSH 无法启动它的包管理器，它报告：{ $said }
    .hint = 独立的 `dsh` 需要 PATH 中有 `node` 和 `pnpm`：`npm install -g pnpm`
plugin-source-gone = pnpm 无法修改配置 `{ $profile }`：插件 `{ $plugin }` 的来源 `{ $origin }` 已不存在
    .hint = 请放回该文件，或在 DSH 中移除 `{ $plugin }`
pnpm-needs-registry = pnpm 需要为配置中的另一个插件访问仓库，它报告：{ $said }
    .hint = 请连接网络后重新运行
release-age-unchecked = pnpm 会在不检查发布时间的情况下一并安装 `{ $package }`
    .hint = 请先在 DSH 中安装或移除该插件，然后重新运行
profile-not-made = { $cause }
    .hint = 请先打开一次 DeepSeek Harness，然后重新运行
bundle-not-in-place = DSH 的插件命令正常结束，但{ $fault }
    .hint = { plugin-command-failed.hint }

## Codex's package

bad-platform = `{ $given }` 不是 Codex 支持的平台
    .hint = 请使用以下之一：{ $known }
bad-codex-version = `{ $given }` 不是 Codex 的版本号
    .hint = 请给出三段数字，例如 { $example }
unpinned = Codex { $version } 未针对 { $platform } 固定
    .hint = 请使用 { $known } 之一，或用 `--codex-sha512` 给出 `npm view @openai/codex@{ $version }-{ $platform } dist.integrity` 输出的哈希
pinned-otherwise = { $platform } 的 Codex { $version } 已固定为另一个哈希
    .hint = 请去掉哈希：已固定的版本不需要它
hash-without-version = `--codex-sha512` 需要同时给出对应的版本
    .hint = 请加上 `--codex-version VERSION`
no-codex-at = `{ $path }` 处没有 Codex 可执行文件
    .hint = 请为 `--codex` 提供其他路径，或使用 `--codex-version default`
no-registry = 未设置 npm 仓库，也没有可供查询的 DSH
    .hint = 请加上 `--registry URL`
not-unpacked = 无法解压 Codex 的安装包：{ $cause }
wrong-codex-in-package = Codex { $pinned } 的安装包中实际是 Codex { $found }
does-not-run = `{ $program }` 无法启动，它报告：{ $said }
    .hint = { not-started.hint }
prints-no-version = `{ $program }` 没有输出版本号：{ $said }
kit-is-folder = `{ $path }` 是文件夹
    .hint = 请给出离线包的文件名，例如 `-o kit.zip`
kit-unusable = `{ $kit }` 不是可用的离线包：{ $cause }
    .hint = 请重新复制离线包，或用 `dsh-codex-setup pack` 重新制作
kit-changed = `{ $kit }` 中 Codex 的哈希不匹配：应为 { $expected }，实为 { $found }
    .hint = { kit-unusable.hint }
kit-of-other-version = `{ $kit }` 中是 { $platform } 的 Codex { $held }，而需要的是 { $needed }
    .hint = 如要使用它，请加上 `--codex-version { $held }`
kit-for-other-machine = `{ $kit }` 中{ $held }，而需要的是 { $platform } 的 { $needed }
    .hint = 请用 `dsh-codex-setup pack --target { $platform } -o kit.zip` 制作一个

## A running Codex

codex-not-started = 无法启动 Codex：{ $cause }
    .hint = { advice-doctor }
codex-exited =
    Codex 意外停止{ $said ->
        [none] { "" }
       *[other] ，它报告：{ $said }
    }
    .hint = { advice-doctor }
codex-timed-out = Codex 未能及时回应 `{ $request }`
    .hint = { advice-doctor }
codex-refused = Codex 拒绝了请求，它报告：{ $said }
    .hint = { advice-doctor }
codex-unreadable = Codex 的 `{ $method }` 不是此版本能识别的格式（{ $said }）
    .hint = 请运行 `dsh-codex-setup update`，或用 `--codex-version default` 改用经过测试的 Codex
codex-overflow = Codex 一次发送的数据超过了 { $mebibytes } MiB
signed-out = Codex 尚未登录
    .hint = { advice-sign-in }
account-refused = 无法读取账户，Codex 报告：{ $said }
    .hint = 如果网络正常，请运行 `dsh-codex-setup login`
sign-in-unreachable = 无法登录，Codex 报告：{ $said }
    .hint = { advice-connection }
sign-in-failed = 无法登录，Codex 报告：{ $said }
    .hint = 请重试；`dsh-codex-setup login --help` 列出了其他登录方式
uncontained = 此 Codex 被拒绝：它在隔离检测中{ $what }
    .hint = 请运行 `dsh-codex-setup --codex-version default`，并删除 `command` 设置
probe-unfinished = { $cause }
    .hint = 请允许 Codex 连接 127.0.0.1，或用 `--codex-version default` 改用经过测试的版本
managed = Codex 的托管配置对 `{ $setting }` 的设定使此提供方无法安全运行
    .hint = 请联系管理员修改该设置，或改用其他提供方

## A turn

turn =
    { $trouble ->
        [bad-credential] 登录已失效
        [quota] 额度已用完
        [codex-too-old] Codex 版本过旧
        [account-check] 无法核对账户
        [no-endpoint] 提供方在该地址没有 Responses API
        [summary-refused] 该模型不提供推理摘要
        [no-such-model] 找不到该模型
        [context-full] 上下文已满
        [rate-limit] 请求过于频繁
        [server] 服务器出错
        [transport] 连接失败
        [timeout] 请求超时
       *[other] 请求失败
    }，Codex 报告：{ $said }
    .hint =
        { $trouble ->
            [bad-credential] { advice-sign-in }
            [account-check] 请检查网络连接和代理；如果都正常，请稍后重试
            [no-endpoint] 请检查 Codex 的 `config.toml` 中的 `base_url`（通常以 `/v1` 结尾），或改用提供 `/responses` 的网关
            [summary-refused] 请重新发送消息；之后不再向该模型请求摘要
            [quota] 请等待额度重置，或改用其他提供方
            [codex-too-old] 请运行 `dsh-codex-setup update`，或改用其他模型
            [no-such-model] 请改用其他模型
            [rate-limit] { advice-wait }
            [server] { advice-wait }
            [transport] { advice-transport }
            [timeout] { advice-transport }
           *[other] { "" }
        }
silence = Codex 在 { $milliseconds } 毫秒内没有任何响应（`timeoutMs`）
    .hint = { advice-transport }
empty-response = 模型返回了空的回复
turn-interrupted = Codex 中断了本轮对话
result-not-asked-for = Codex 没有索取工具的结果
sidecar-restarted = 桥接程序已重启
failed-after-acting = { $cause }
    .hint = Codex 已执行过操作，因此未自动重试：发送消息即可继续
breach = 本轮已停止，因为 Codex { $what }，而这里只允许使用 DSH 的工具
    .hint = { advice-doctor }
allow-rules = { $files } 中的允许规则会让 Codex 在本会话的沙箱之外运行命令，而这未获批准
    .hint = 请在询问时允许、删除这些规则，或改用提供方“Codex”
relay-off = Codex（原生）已被 `relay.enabled` 关闭
    .hint = 请改用其他提供方
session-folder-gone = 会话的文件夹 `{ $folder }` 不存在

## The sidecar's protocol

other-protocol = 插件使用协议 { $theirs }，而桥接程序使用协议 { $ours }
    .hint = 请重启 DSH
hello-missing = 第一个请求必须是 `hello`
unknown-method = 桥接程序没有方法 `{ $method }`
malformed-request = 插件发送了格式有误的请求（{ $said }）
request-too-large = 请求超过了 { $mebibytes } MiB
not-for-the-page = 无法在页面上修改 `{ $key }`
locked-by-policy = `{ $key }` 已由管理员的策略固定
bypass-only-in-file = 只能在文件中将 `{ $key }` 设为绕过沙箱
sidecar-silent = 桥接程序没有回应
    .hint = 请在安全软件中允许该文件，然后运行 `dsh-codex-setup`

## Installing and removing

not-installed = 插件尚未安装
    .hint = 请先运行 `dsh-codex-setup`，它也会获取 Codex
acting-for-another = { $account } 不得替用户修改 `{ $profile }`
    .hint = 请以 DSH 用户的身份运行，不要使用 `sudo`；如要为所有用户安装，请部署 MSI 或 pkg
clash = 配置 `{ $profile }` 中的 { $plugins } 无法与本插件同时运行
    .hint = 请加上 `--replace` 将其替换，它的设置和会话会保留
journal-unreadable = 此版本无法读取 `{ $file }`
    .hint = 请删除该文件，然后运行 `dsh-codex-setup install --repair`
not-undone = { $cause }；本次未能撤销更改，下次运行时会撤销：{ $second }
purge-unsafe = 无法读取 `{ $receipt }`，它对应的配置可能仍需要数据目录
    .hint = 请从该配置中移除插件；如果配置已不存在，请删除该文件

## Updating

updates-off = 策略已关闭更新
    .hint = 请联系管理员
no-update-key = 此构建没有更新密钥，因此无法验证发布包
    .hint = 请按安装此版本的方式安装新版本
no-release-address = 此构建没有发布地址
    .hint = 请将 `DSH_CODEX_UPDATE_URL` 设为存放 `update.json` 的文件夹
update-state-damaged = `{ $file }` 已损坏，或来自更新的版本
    .hint = 请删除它；之后将无法回滚上一次更新
not-a-manifest = { manifest-refused }：它不是经过签名的清单
    .hint = 作出回应的可能是代理或登录页面
manifest-too-new = { manifest-refused }：此版本无法识别它的格式
    .hint = 请下载最新版本并运行一次
manifest-unsigned = { manifest-refused }：它没有此副本所信任密钥的有效签名
    .hint = 请检查发布地址，不要手动安装来自它的文件
manifest-expired = { manifest-refused }：它已于 { $time } 过期
    .hint = 镜像可能已过时；也请检查本机的时钟
manifest-replayed = { manifest-refused }：它比之前见过的清单更旧
    .hint = { manifest-expired.hint }
release-older = 可用的版本 { $release } 比你的 { $ours } 更旧
    .hint = 镜像可能已过时
no-build = 版本 { $release } 没有适用于 { $platform } 的构建
release-mislabelled = 版本 { $release } 被拒绝：它实际上是 { $found }
release-does-not-run = 版本 { $release } 被拒绝：{ $cause }
release-is-administered = { $release } 已发布，但全机安装的副本只能由管理员替换
    .hint = 请联系管理员部署
nothing-to-update = 没有任何配置安装了插件
    .hint = 请先运行 `dsh-codex-setup` 安装，再更新
nothing-to-roll-back = 没有可以回滚的更新
    .hint = 如要回到某个较早的版本，请用 `install --allow-downgrade` 运行该版本
not-switched = 无法切换配置 `{ $profile }`：{ $cause }
pin-refused = Codex 保持为 { $stays }：{ $cause }
    .hint = 以后的版本可能会支持它
pin-unproven = Codex 保持为 { $stays }：{ $cause }
    .hint = 下次更新时会再次尝试该版本
ended-without-word = `{ $program }` 已结束，且未说明原因
    .hint = 请重新运行该命令
of-another-release = { $message }
    .hint =
        { $advice ->
            [none] { "" }
           *[other] { $advice }
        }

## Parts of those messages

manifest-refused = 发布清单被拒绝
way-through-proxy = { $address }（经由 { $proxy }）
unknown-key = 没有这个键，可用的键有 { $choices }
missing-key = 缺少 { $choices }
expected-choice = 应为以下之一：{ $choices }
expected-flag = 应为 `true` 或 `false`
expected-text = 应为文本
expected-list = 应为列表
expected-number = 应为数字
expected-count = 应为 0 到 4294967295 之间的整数
expected-positive = 应为 1 到 4294967295 之间的整数
expected-mapping = 应为映射
origin-row = 行 `dsh-codex` 的 `config` 
origin-file = 文件 `{ $file }` 
origin-policy = 策略
origin-all = 合并后的设置
origin-change = 你的输入
expected-provider = 应为由字母、数字、`-` 和 `_` 组成的 ID，且不能是 `codex-relay`
expected-preset = 应为由小写字母、数字和 `-` 组成的 ID
expected-features = 应为由字母、数字、`-` 和 `_` 组成的名称
expected-models = 应至少有一个模型，且各有不同的 `id`
expected-backoff = `initialDelayMs` 应在 1 到 `maxDelayMs` 之间，`jitterRatio` 应在 0 到 1 之间
expected-format = 应为 1
expected-profiles = 应为一个或多个配置的名称
expected-version = 应为由三段数字组成的版本号
expected-version-too = 应同时给出 `codexVersion`
expected-hash = 应为 SHA-512 哈希
expected-path = 应为路径；Windows 路径请用单引号
expected-top-proxy = 应改用顶层的 `proxy`
expected-update-mode = 应改用 `update.mode`
origin-policy-file = 策略 `{ $file }` 
expected-address = 应为 HTTP 或 HTTPS 地址
remedy-policy = 请修正该文件，并让所有用户都能读取它
cause-and-hint = { $cause }。{ $hint }。
breach-action = 自行执行了操作 `{ $kind }`
breach-hook = 启动了钩子
breach-mcp = 启动了 MCP 服务器
breach-tool = 向模型提供了自己的工具 `{ $tool }`
breach-call = 自行发起了调用 `{ $kind }`
no-catalog = 它没有给出模型目录，并报告：{ $said }
breach-program = 启动了其配置中的 `{ $key }` 程序
probe-unasked = 它从未请求隔离检测所用的模型
probe-no-events = 它没有报告原始事件
probe-failed = 隔离检测失败：{ $why }
breach-offer = 向 `{ $model }` 提供了自己的工具 `{ $tool }`
breach-hidden = 向 `{ $model }` 隐藏了 DSH 的工具
kit-not-zip = 它不是完整的 zip 文件
kit-holds = 是 { $platform } 的 Codex { $version }
kit-holds-none = 没有 Codex
the-registry = 仓库地址
tar-too-large = 其中的文件超过了 { $entries } 个或 { $bytes } 字节
tar-unsafe = 文件名 { $name } 不安全
tar-not-plain = { $name } 不是普通文件
tar-cut = { $name } 不完整
not-json = 第 { $line } 行不是有效的 JSON
not-object = `{ $key }` 必须是对象
bundles-not-list = `dsh.profile.bundles` 必须是列表
next-sentence = 。{ $sentence }
places-windows = 注册表、各驱动器的顶层文件夹
places-macos = 聚焦搜索的索引
expected-window = 应为 `default`、`max`，或不小于 { $least } 的 token 数

## Search, images and accounts

web-socket-stalled = 到模型的 WebSocket 没有响应，暂时改用 HTTP
    .hint = { advice-transport }
search-not-offered = 在当前的提供方或设置下，Codex 无法搜索网页
images-not-offered = 在当前的登录方式或设置下，Codex 无法生成图片
    .hint = 生成图片需要付费的 ChatGPT 套餐
tool-not-used = Codex 的模型没有执行，而是答复：{ $said }
accounts-damaged = `{ $file }` 中的账户列表已损坏
    .hint = 请恢复该文件，或删除它后重新添加账户
no-such-account = 没有名为 `{ $name }` 的账户；现有账户：{ $known }
    .hint = 请用 `dsh-codex-setup account use 名称` 或在 DSH 的 Codex 设置中选择一个
bad-account-name = 账户名称须为一行、1 到 { $longest } 个字符，且不能以 `-` 开头
account-exists = 已有名为 `{ $name }` 的账户
    .hint = 请换一个名称
account-in-use = 账户 `{ $name }` 正在使用中
    .hint = 请先切换到其他账户
account-is-shared = 该账户属于 Codex CLI，无法移除
    .hint = 可以改为退出登录
breach-file = 在只允许绘图的线程中读取了本地文件
codex-being-fetched = Codex 仍在下载中
    .hint = 请稍候；插件页面会显示进度
codex-not-fetched = 无法下载 Codex：{ $cause }
    .hint = 请重试。如需使用镜像，先在主目录的 `.npmrc` 中写入 `registry=地址`；如需代理，写入 `https-proxy=地址`
profile-filled-otherwise = 根据 `{ $file }`，此配置中的插件是由另一个版本的 pnpm 安装的，或是在别的位置安装的：{ $said }
    .hint = 先运行 `dsh plugin --profile { $profile } install --force` 重新安装它们，再重复本命令
places-standalone = `npx` 的缓存以及当前用户的 Python 目录
no-app-for-linux = 配置 `desktop` 属于 DeepSeek Harness 桌面应用，但未找到该应用；它只有 macOS 和 Windows 版本
    .hint = 请使用 `--profile web`，或用 `--dsh 路径` 指定桌面应用
no-such-profile = DSH 在 `{ $home }` 中没有名为 `{ $name }` 的配置
    .hint = 请从 { $known } 中选择，或先运行 `dsh plugin --profile { $name } install` 创建它
kit-missing = `{ $path }` 处没有离线包
    .hint = 请检查路径；可用 `dsh-codex-setup pack` 制作离线包
