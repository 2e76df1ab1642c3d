//! Each screen's words and buttons, in English and Chinese.

use super::flow::{Found, FoundDsh, Job, Outcome, Screen};
use super::page::{Action, Page};
use crate::error::{Error, Exit};
use crate::setup::{Question, Step};

/// A dialog does not scroll. The log has the rest.
const LONGEST_CAUSE: usize = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    English,
    Chinese,
}

/// `text!(language, english, chinese)` formats the one that applies.
macro_rules! text {
    ($language:expr, $english:literal, $chinese:literal) => {
        match $language {
            Language::English => format!($english),
            Language::Chinese => format!($chinese),
        }
    };
}

impl Language {
    /// `tag` is the system's display language, such as `zh-Hans-CN`.
    pub fn from_tag(tag: &str) -> Self {
        match tag.split(['-', '_']).next() {
            Some(language) if language.eq_ignore_ascii_case("zh") => Self::Chinese,
            _ => Self::English,
        }
    }

    pub fn page(self, screen: &Screen) -> Page {
        let (heading, body, actions) = match screen {
            Screen::Start(found) => self.start(found),
            Screen::ConfirmRemoval => (
                text!(self, "Remove Codex from DSH?", "要从 DSH 中移除 Codex 吗？"),
                text!(
                    self,
                    "This removes the plugin, its settings and its copy of Codex. Your DSH sessions and your Codex sign-in stay.",
                    "将移除插件、插件设置及其自带的 Codex。DSH 会话和 Codex 登录状态会保留。"
                ),
                vec![Action::Remove, Action::Cancel],
            ),
            Screen::Working(job) => self.working(*job),
            Screen::Ask(question) => self.question(question),
            Screen::SignIn => (
                text!(self, "Sign in to Codex", "登录 Codex"),
                text!(
                    self,
                    "The plugin is installed. To use it, sign in with your ChatGPT account in your browser.",
                    "插件已安装。请在浏览器中用 ChatGPT 账号登录后使用。"
                ),
                vec![Action::SignIn, Action::Later],
            ),
            Screen::Ready { outcome, can_open } => self.ready(*outcome, *can_open),
            Screen::Removed => (
                text!(self, "Codex was removed from DSH", "已从 DSH 中移除 Codex"),
                text!(self, "If DSH is running, restart it.", "如果 DSH 正在运行，请重新启动它。"),
                vec![Action::Close],
            ),
            Screen::Failed(error) => (
                self.failure(error.exit).to_owned(),
                self.explain(error),
                vec![Action::TryAgain, Action::ShowLog, Action::Close],
            ),
        };
        Page {
            title: self.either("Codex for DSH", "Codex for DSH 安装程序"),
            heading,
            body,
            failed: matches!(screen, Screen::Failed(_)),
            buttons: actions.into_iter().map(|action| (action, self.label(action))).collect(),
        }
    }

    pub fn step(self, step: &Step, bytes: Option<(u64, u64)>) -> String {
        let name = match (self, step) {
            (Self::English, _) => step.to_string().replace('`', "\""),
            (_, Step::WaitForLock) => "正在等待另一个安装程序结束".to_owned(),
            (_, Step::Download { version }) => format!("正在获取 Codex {version}"),
            (_, Step::CheckCodex) => "正在检查 Codex".to_owned(),
            (_, Step::Examine { profile }) => format!("正在检查配置“{profile}”"),
            (_, Step::Add { profile }) => format!("正在向配置“{profile}”添加插件"),
            (_, Step::Remove { profile }) => format!("正在从配置“{profile}”移除插件"),
            (_, Step::RollBack { profile }) => format!("正在撤销对配置“{profile}”的更改"),
        };
        match bytes.map(|(done, total)| (done / 1_000_000, total / 1_000_000)) {
            Some((done, total)) => {
                text!(self, "{name}: {done} of {total} MB", "{name}：{done} / {total} MB")
            }
            None => format!("{name}…"),
        }
    }

    pub fn cancelling(self) -> &'static str {
        self.either("Cancelling…", "正在取消…")
    }

    pub fn pick_app(self) -> &'static str {
        self.either("Choose the DeepSeek Harness App", "请选择 DeepSeek Harness 应用")
    }

    fn start(self, Found { dsh, installed, offered }: &Found) -> Content {
        use Action::{ChooseApp, Close, Install, Remove, Repair, TryAgain, Update};
        let FoundDsh { location, version, .. } = match dsh {
            Ok(dsh) => dsh,
            Err(error) => {
                let actions =
                    [ChooseApp, TryAgain].into_iter().chain(installed.as_ref().map(|_| Remove));
                let heading = self.failure(error.exit).to_owned();
                return (heading, self.explain(error), actions.chain([Close]).collect());
            }
        };
        let version = version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
        let location = location.display();
        let found = text!(
            self,
            "Found DeepSeek Harness{version} in\n{location}",
            "已找到 DeepSeek Harness{version}：\n{location}"
        );
        let (heading, state, actions) = match installed {
            None => (
                text!(self, "Use Codex in DeepSeek Harness", "在 DeepSeek Harness 中使用 Codex"),
                text!(
                    self,
                    "This downloads Codex and adds plugin {offered}, for you alone. It needs no administrator rights.",
                    "将下载 Codex 并添加插件 {offered}，仅对当前用户生效，无需管理员权限。"
                ),
                vec![Install, ChooseApp, Close],
            ),
            Some(installed) if installed < offered => (
                text!(self, "An update is ready", "可以更新"),
                text!(
                    self,
                    "Plugin {installed} is installed. This updates it to {offered}.",
                    "已安装插件 {installed}，可更新到 {offered}。"
                ),
                vec![Update, Repair, Remove, Close],
            ),
            Some(installed) => (
                text!(self, "Codex is installed", "Codex 已安装"),
                text!(
                    self,
                    "Plugin {installed} is installed. Repair checks every file and restores what is damaged.",
                    "已安装插件 {installed}。“修复”会检查所有文件并恢复损坏的部分。"
                ),
                vec![Repair, Remove, Close],
            ),
        };
        (heading, format!("{found}\n\n{state}"), actions)
    }

    fn working(self, job: Job) -> Content {
        let heading = match job {
            Job::Install => text!(self, "Installing", "正在安装"),
            Job::Repair => text!(self, "Repairing", "正在修复"),
            Job::Remove => text!(self, "Removing", "正在移除"),
            Job::SignIn => text!(self, "Signing in", "正在登录"),
        };
        let body = match job {
            Job::SignIn => text!(self, "Continue in your browser…", "请在浏览器中继续…"),
            _ => text!(self, "Starting…", "正在准备…"),
        };
        (heading, body, vec![Action::Cancel])
    }

    fn question(self, question: &Question) -> Content {
        let (heading, body) = match question {
            Question::Replace { profile, plugins } => {
                let plugins = plugins.join(self.either(", ", "、"));
                (
                    text!(self, "Replace the other Codex plugins?", "要替换其他 Codex 插件吗？"),
                    text!(
                        self,
                        "Profile \"{profile}\" has {plugins}, which cannot run beside this plugin.",
                        "配置“{profile}”中的 {plugins} 无法与本插件同时使用。"
                    ),
                )
            }
            Question::SwitchOn { profile } => (
                text!(self, "Switch the plugin on?", "要启用插件吗？"),
                text!(
                    self,
                    "It is switched off in profile \"{profile}\".",
                    "插件在配置“{profile}”中已被停用。"
                ),
            ),
        };
        (heading, body, vec![Action::Yes, Action::No])
    }

    fn ready(self, outcome: Outcome, can_open: bool) -> Content {
        let restart = self.either(
            "DSH is running: quit it and open it again. Closing its window is not enough.",
            "DSH 正在运行：请完全退出后重新打开，仅关闭窗口无效。",
        );
        let next = match outcome.needs_sign_in {
            true => self.either(
                "To use it, sign in on the Codex page of DSH's settings.",
                "使用前，请在 DSH 设置的 Codex 页面登录。",
            ),
            false => self.either(
                "In DSH, start a session and choose a Codex model.",
                "在 DSH 中新建会话并选择 Codex 模型即可使用。",
            ),
        };
        let lines: Vec<_> =
            outcome.needs_restart.then_some(restart).into_iter().chain([next]).collect();
        let open = (can_open && !outcome.needs_restart).then_some(Action::OpenDsh);
        let heading = text!(self, "Codex is installed", "Codex 已安装");
        (heading, lines.join("\n\n"), open.into_iter().chain([Action::Close]).collect())
    }

    fn failure(self, exit: Exit) -> &'static str {
        match exit {
            Exit::NoDsh => {
                self.either("No usable DeepSeek Harness was found", "未找到可用的 DeepSeek Harness")
            }
            Exit::Network => self.either("The connection failed", "网络连接失败"),
            Exit::Mismatch => self.either("A file failed its check", "文件未通过校验"),
            Exit::PluginCommand => {
                self.either("DSH could not change its plugins", "DSH 未能更改插件")
            }
            Exit::Locked => self.either("Another setup is running", "另一个安装程序正在运行"),
            Exit::Usage => self.either("A setting is in the way", "设置有问题"),
            _ => self.either("Setup could not finish", "未能完成"),
        }
    }

    /// Causes and hints are written in English for a terminal, so each kind has advice for here.
    fn explain(self, error: &Error) -> String {
        let advice = match error.exit {
            Exit::NoDsh => self.either(
                "Install or update the DeepSeek Harness App and try again, or choose where it is.",
                "请安装或更新 DeepSeek Harness 应用后重试，或手动选择它的位置。",
            ),
            Exit::Network => self.either(
                "Check your connection and your proxy, then try again.",
                "请检查网络和代理设置后重试，也可以在 npm 设置中改用镜像源。",
            ),
            Exit::Mismatch => self.either(
                "The file was not used. Try again, or use another mirror.",
                "该文件未被使用。请重试，或更换镜像源。",
            ),
            Exit::PluginCommand => self.either(
                "The change was undone. Quit DSH and try again.",
                "更改已撤销。请退出 DSH 后重试。",
            ),
            Exit::Locked => self.either("Let it finish, then try again.", "请等待它结束后重试。"),
            _ => self.either("Mend the cause below and try again.", "请解决下述问题后重试。"),
        };
        let mut cause: String = error.message.chars().take(LONGEST_CAUSE).collect();
        if cause.len() < error.message.len() {
            cause.push('…');
        }
        let mut body = text!(self, "{advice}\n\nCause: {cause}", "{advice}\n\n原因：{cause}");
        if let Some(hint) = error.hint.as_ref().filter(|_| error.exit != Exit::NoDsh) {
            body += &text!(self, "\n\nFix: {hint}", "\n\n解决办法：{hint}");
        }
        body
    }

    fn label(self, action: Action) -> &'static str {
        match action {
            Action::Install => self.either("Install", "安装"),
            Action::Update => self.either("Update", "更新"),
            Action::Repair => self.either("Repair", "修复"),
            Action::Remove => self.either("Remove", "移除"),
            Action::ChooseApp => self.either("Choose App…", "选择应用…"),
            Action::SignIn => self.either("Sign in", "登录"),
            Action::Later => self.either("Later", "稍后"),
            Action::OpenDsh => self.either("Open DSH", "打开 DSH"),
            Action::ShowLog => self.either("Show log", "查看日志"),
            Action::TryAgain => self.either("Try again", "重试"),
            Action::Yes => self.either("Yes", "是"),
            Action::No => self.either("No", "否"),
            Action::Cancel => self.either("Cancel", "取消"),
            Action::Close => self.either("Close", "关闭"),
        }
    }

    fn either(self, english: &'static str, chinese: &'static str) -> &'static str {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }
}

/// A page's heading, body and buttons.
type Content = (String, String, Vec<Action>);
