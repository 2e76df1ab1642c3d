# What the commands print.

list-separator = 、
step-wait = 正在等待另一次运行结束
two-lines =
    { $first }
    { $second }
step-fetch = 正在获取 Codex { $version }
step-check-codex = 正在检查 Codex
step-add = 正在向配置 `{ $profile }` 添加插件
bundle-unlisted = 配置中没有列出该插件包
bundle-file-differs = 插件包的 `{ $file }` 缺失或内容不符
step-undo = 正在撤销对配置 `{ $profile }` 的更改
step-remove = 正在从配置 `{ $profile }` 移除插件
both = { $first } 和 { $second }
the-release-address = 发布地址
update-fetching = 正在获取 dsh-codex-setup { $release }
update-installing = 正在安装 { $offer }
update-undoing = 正在撤回 { $offer }
usage-idle = 提示：`{ $command }` 用不到 `{ $option }`
usage-command = 没有命令 `{ $command }`
usage-unknown = 无法识别的参数 `{ $option }`
usage-missing = 必须提供 `{ $option }`
usage-value = `{ $option }` 需要一个值
usage-no-value = `{ $option }` 不接受值
usage-twice = `{ $option }` 不能重复指定
usage-conflict = `{ $option }` 不能与 `{ $other }` 同时使用
usage-similar = { $cause }；是否想输入 `{ $similar }`？
label-error = 错误：
label-hint = 提示：
indented = { "  " }{ $line }
next = 接下来：
ask-replace = 要替换配置 `{ $profile }` 中的 { $plugins } 吗？
ask-switch-on = 插件在配置 `{ $profile }` 中已被停用。要启用它吗？
would-sign-in = 将登录 Codex。
signed-in-as = 已登录为 { $email }。
signed-in-by-key = 已使用 API 密钥登录。
signed-in-idle = 已登录，但 Codex 所配置的提供方并不使用此登录。
signed-in = 已登录。
would-sign-out = 将退出 Codex 登录。
signed-out-everywhere = 已退出登录；共用此 Codex 登录的其他程序也已退出。
sign-in-by-code =
    请在任意设备上打开
    { "  " }{ $url }
    并输入代码
    { "  " }{ $code }
sign-in-at =
    请在此登录：
    { "  " }{ $url }
    如果本机没有浏览器，请改用 `--device-code`。
paste-key = 请粘贴 API 密钥并按回车，密钥不会显示。
key-unreadable = 无法作为文本读取
key-empty = 为空
key-long = 远远长于 API 密钥
key-odd = 含有空格、引号或其他 API 密钥中不会有的字符
yes-or-no =
    { $value ->
        [true] 是
       *[other] 否
    }
column-model = 模型
column-context = 上下文
column-images = 图片
column-efforts = 推理强度（* 为默认）
doctor-profile = 配置 `{ $name }`
doctor-sound = 未发现问题。
doctor-sound-so-far = 未发现问题。如要实际测试你的账户，请加上 `--live`。
doctor-problems = 发现 { $count } 个问题。
doctor-wrote = 已写入 { $file }。
default-kind =
    { $default ->
        [model] 模型
        [preset] 预设
       *[other] 权限
    }
reset-default =
    { $planned ->
        [true] 将
       *[other] 已
    }重置 { $file } 中指向 `{ $was }` 的默认{ $what }
next-restart = 请重启正在运行的 DeepSeek Harness：需要完全退出，仅关闭窗口无效。
next-start = 请启动 DSH；如果它正在运行，请重启。
next-sign-in = 登录：运行 `dsh-codex-setup login`，或点击 DSH 中的登录按钮。
did-install =
    { $planned ->
        [true] 将
       *[other] 已
    }在配置 `{ $profile }` 中安装 dsh-codex-setup { $version }。
did-update =
    { $planned ->
        [true] 将
       *[other] 已
    }更新配置 `{ $profile }` 中的 dsh-codex-setup { $version }。
did-replace =
    { $planned ->
        [true] 将
       *[other] 已
    }把配置 `{ $profile }` 中的 dsh-codex-setup { $found } 替换为 { $version }。
did-repair =
    { $planned ->
        [true] 将
       *[other] 已
    }修复配置 `{ $profile }` 中的 dsh-codex-setup { $version }。
did-nothing = 配置 `{ $profile }` 中的 dsh-codex-setup { $version } 已是最新。
did-keep = 配置 `{ $profile }` 中的 dsh-codex-setup { $found } 比此版本 { $version } 更新，因此保留。
line-dsh = DSH      { $place }
line-profile = 配置     { $place }
line-codex = Codex    { $place }
to-be-fetched = { $codex }（待获取）
line-clashes = 因为存在 { $names }，不加 `--replace` 将无法继续
line-replaced =
    { $planned ->
        [true] 将
       *[other] 已
    }移除 { $names }
line-carried =
    { $planned ->
        [true] 将
       *[other] 已
    }沿用设置 { $carried }
line-dropped =
    { $planned ->
        [true] 将不
       *[other] 未
    }沿用设置 { $names }
line-ignored-home = 应用看不到此终端的 DSH_HOME（{ $ignored }）；它的主文件夹是 { $home }。
line-switched-off = 插件已停用。如要启用，请运行 `dsh-codex-setup install --repair --profile { $profile }`。
located =
    { $version ->
        [none] { $path }
       *[other] { $version }，位于 { $path }
    }
next-path-windows = 如果 PowerShell 找不到 `dsh-codex-setup`，请运行：{ $line }
next-path =
    如要在终端中直接使用 `dsh-codex-setup`，请把这一行加入其启动文件：
    { "    " }{ $line }
policy-placed =
    { $planned ->
        [true] 将
       *[other] 已
    }把策略放到 `{ $path }`。
machine-installed =
    dsh-codex-setup{ $version ->
        [none] { "" }
       *[other] { " " }{ $version }
    } 位于 `{ $path }`，并会在每次登录时运行。
machine-idle = `{ $path }` 存在，但登录时不会运行它。
machine-absent = 未进行全机安装：`{ $path }` 不存在。
policy-invalid = 策略无效：{ $error }
policy-valid = 策略 `{ $path }` 有效。
policy-absent = 没有策略。
packed =
    { $planned ->
        [true] 将
       *[other] 已
    }把 { $platform } 的 Codex { $version } 打包到 { $path }。
packed-next = 请在另一台机器上运行 `{ $command }`。
removed =
    { $planned ->
        [true] 将
       *[other] 已
    }从配置 `{ $profile }` 中移除插件。
removed-nothing = 配置 `{ $profile }` 中没有安装插件。
removed-nowhere = 没有任何配置安装了插件。
removed-not = 它仍保留在 { $home } 的配置 `{ $name }` 中。
purged-ours = 已删除 { $store } 中属于本程序的文件，其余文件保留。
purged =
    { $planned ->
        [true] 将
       *[other] 已
    }删除 { $store }。
purged-not = { $store } 仍在使用中；`dsh-codex-setup remove --all --purge` 可将其删除。
removed-restart = 如果 DSH 正在运行，请重启它。
status-repair = 请运行 `dsh-codex-setup install --repair --profile { $profile }`
status-installed = 已安装
status-off = 已安装，但已停用
status-damaged = 已损坏；{ $repair }
status-interrupted = 正在被修改，或只修改了一半；{ $repair }
status-removed = 已不在配置中
status-profile = 配置 `{ $profile }`：dsh-codex-setup { $version } { $state }。
line-no-receipt = 安装记录 缺失或无法读取
line-sidecar = 桥接程序 { $place }
status-stray = 无法读取安装记录 { $file }；请重新安装到它对应的配置，如果该配置已不存在则删除此文件。
status-absent = 配置 `{ $profile }`：未安装。
status-nowhere = 没有任何配置安装了插件。
update-test-build = 这是测试构建：它信任一个临时密钥。
update-none = 一切都已是最新。
update-available = 可用更新：{ $offer }。如要安装，请运行 `dsh-codex-setup update`。
update-done = 已更新到 { $offer }。
update-undone =
    { $planned ->
        [true] 将
       *[other] 已
    }撤销 { $offer } 这次更新。
update-stale = 无法替换 { $copy } 处的副本，它仍是 { $version }。
update-restart = 请重启 DSH（配置 { $profiles }）。
ask-default = 是否让 DSH 的新会话默认使用 Codex？这样就不需要 DeepSeek 密钥。
ask-sign-in = Codex 尚未登录。现在用 ChatGPT 登录吗？
did-default =
    { $on ->
        [true] 新会话{ starting }使用 Codex。可用 `dsh-codex-setup --no-default` 撤销。
       *[other] 新会话{ starting }使用 DSH 自己的默认模型。
    }
starting =
    { $planned ->
        [true] 将会
       *[other] 现在
    }
signed-out-of = 已退出账户 `{ $name }`。
account-would-add = 将登录新账户 `{ $name }` 并使用它。
account-used =
    DSH { $planned ->
        [true] 将
       *[other] 现在
    }使用账户 `{ $name }`。Codex CLI 的账户不变。
account-renamed =
    { $planned ->
        [true] 将
       *[other] 已
    }把账户 `{ $name }` 重命名为 `{ $new_name }`。
account-removed =
    { $planned ->
        [true] 将
       *[other] 已
    }退出并移除账户 `{ $name }`。
usage-account = `account` 后面应为 `list`、`add 名称`、`use 名称`、`rename 名称 新名称` 或 `remove 名称`
account-line =
    { $head }  { $login }{ $shared ->
        [true] （与 Codex CLI 共用）
       *[other] { "" }
    }
account-key = API 密钥
purge-would-free = Codex、设置和本命令仍保留在 { $store }。运行 `dsh-codex-setup remove --purge` 可释放这 { $megabytes } MB。
next-home = 此 DSH 需要环境变量 DSH_HOME，请将其设为 { $home }。
would-copy = 将把本程序复制到 { $path }。
would-publish-windows = 将把命令放在 { $path }。使用默认存储目录时，还会加入 PATH 和“已安装的应用”。
would-publish = 将把命令放在 { $path }。使用默认存储目录时，还会在 ~/.local/bin 中创建链接。
would-prune = 将删除被替换超过 14 天的旧版本。
did-save-proxy =
    { $planned ->
        [true] 将保存
       *[other] 已保存
    }代理，供以后的运行和 Codex 使用。用 `--proxy none` 可清除。
did-clear-proxy =
    { $planned ->
        [true] 将清除
       *[other] 已清除
    }保存的代理。
did-keep-policy =
    { $planned ->
        [true] 将保存
       *[other] 已保存
    }策略 { $file } 的副本，此后一直生效。
line-creates-profile = DSH 将创建此配置。
line-workspace =
    由于上级目录中有 pnpm-workspace.yaml，此配置{ $planned ->
        [true] 将获得
       *[other] 已获得
    }自己的一份。
line-leaves-registry =
    本程序自带的插件包{ $planned ->
        [true] 将取代
       *[other] 已取代
    }来自 registry 的软件包。
line-mode-on =
    Codex 模式{ $planned ->
        [true] 将保持
       *[other] 保持
    }开启，对所有配置生效。
status-by-name = 已按名称安装
status-pending = 已按名称安装，将在首次使用时完成准备
status-model = 默认模型：{ $model }
status-by-key = API 密钥
status-by-provider = 你自己的模型提供方
status-signed-out = 未登录；请运行 `dsh-codex-setup login`
status-days = { $count } 天额度
status-hours = { $count } 小时额度
status-quota =
    { $name }：剩余 { $left }%{ $resets ->
        [none] { "" }
       *[other] ，{ $resets } 重置
    }
status-account = 账户（截至 { $time }）：{ $who }
usage-completions = `completions` 后面应为 { option-shell }
usage-config = `config` 后面应为 `list`、`get 键`、`set 键 值` 或 `unset 键`
config-line =
    { $key } = { $value }{ $origin ->
        [policy] （由策略固定）
        [file] （由你设置）
        [profile] （在配置中设置）
       *[other] { "" }
    }
config-set =
    { $planned ->
        [true] 将设置
       *[other] 已设置
    } `{ $key }`。
config-unset =
    { $planned ->
        [true] 将取消设置
       *[other] 已取消设置
    } `{ $key }`。
config-default = 如需对 `dsh headless` 和 ACP 也生效，请运行 `dsh-codex-setup --default`。
logs-empty = { $file } 中还没有内容。
usage-bad-value =
    `{ $option }` 不能是 `{ $value }`{ $choices ->
        [none] { "" }
       *[other] ；可选值：{ $choices }
    }
