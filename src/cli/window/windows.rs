//! The window on Windows: one task dialog for each page.

use std::cell::{Cell, RefCell};
use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HWND, LPARAM, S_OK, WPARAM};
use windows_sys::Win32::System::Com::{COINIT_APARTMENTTHREADED, CoInitializeEx};
use windows_sys::Win32::UI::Controls::Dialogs::{
    GetOpenFileNameW, OFN_FILEMUSTEXIST, OFN_HIDEREADONLY, OFN_NOCHANGEDIR, OPENFILENAMEW,
};
use windows_sys::Win32::UI::Controls::{
    TASKDIALOG_BUTTON, TASKDIALOGCONFIG, TASKDIALOGCONFIG_0, TD_ERROR_ICON, TDE_CONTENT,
    TDF_ALLOW_DIALOG_CANCELLATION, TDF_CALLBACK_TIMER, TDF_CAN_BE_MINIMIZED,
    TDF_SHOW_MARQUEE_PROGRESS_BAR, TDM_CLICK_BUTTON, TDM_SET_ELEMENT_TEXT,
    TDM_SET_MARQUEE_PROGRESS_BAR, TDM_SET_PROGRESS_BAR_MARQUEE, TDM_SET_PROGRESS_BAR_POS,
    TDN_TIMER, TaskDialogIndirect,
};
use windows_sys::Win32::UI::WindowsAndMessaging::SendMessageW;
use windows_sys::core::HRESULT;

use super::page::{Action, Desktop, Page, Poll, Progress};

/// Above the ids of the system's own buttons.
const FIRST_BUTTON: i32 = 100;
/// In dialog units. A fixed width keeps the window still from page to page.
const WIDTH: u32 = 280;

pub struct Native;

impl Native {
    pub fn start() -> Self {
        // SAFETY: the reserved argument is null. The shell and the file dialog need this model.
        unsafe { CoInitializeEx(null(), COINIT_APARTMENTTHREADED as u32) };
        Self
    }
}

impl Desktop for Native {
    fn show(&self, page: &Page, poll: Option<&Poll<'_>>) -> Option<Action> {
        let [title, heading, body] = [&page.title, &page.heading, &page.body].map(wide);
        let labels: Vec<_> = page.buttons.iter().map(|(_, label)| wide(label)).collect();
        let buttons: Vec<_> = (FIRST_BUTTON..)
            .zip(&labels)
            .map(|(id, label)| TASKDIALOG_BUTTON { nButtonID: id, pszButtonText: label.as_ptr() })
            .collect();
        let follower = poll.map(|poll| Follower { poll, shown: None.into(), ended: false.into() });
        let mut config = TASKDIALOGCONFIG {
            cbSize: size_of::<TASKDIALOGCONFIG>() as u32,
            dwFlags: TDF_ALLOW_DIALOG_CANCELLATION | TDF_CAN_BE_MINIMIZED,
            pszWindowTitle: title.as_ptr(),
            pszMainInstruction: heading.as_ptr(),
            pszContent: body.as_ptr(),
            cButtons: buttons.len() as u32,
            pButtons: buttons.as_ptr(),
            cxWidth: WIDTH,
            ..TASKDIALOGCONFIG::default()
        };
        if page.failed {
            config.Anonymous1 = TASKDIALOGCONFIG_0 { pszMainIcon: TD_ERROR_ICON };
        }
        if let Some(follower) = &follower {
            config.dwFlags |= TDF_CALLBACK_TIMER | TDF_SHOW_MARQUEE_PROGRESS_BAR;
            config.pfCallback = Some(notify);
            config.lpCallbackData = std::ptr::from_ref(follower).expose_provenance() as isize;
        }
        let mut pressed = 0;
        // SAFETY: all that `config` points to outlives the call, which ends with the dialog.
        unsafe { TaskDialogIndirect(&config, &mut pressed, null_mut(), null_mut()) };
        if follower.is_some_and(|follower| follower.ended.get()) {
            return None;
        }
        let button = usize::try_from(pressed - FIRST_BUTTON).ok().and_then(|n| page.buttons.get(n));
        button.or(page.buttons.last()).map(|(action, _)| *action)
    }

    fn pick_app(&self, prompt: &str) -> Option<PathBuf> {
        let [title, filter] = [prompt, "DeepSeek Harness (*.exe)\0*.exe\0"].map(wide);
        let mut path = vec![0; 32_768];
        let mut request = OPENFILENAMEW {
            lStructSize: size_of::<OPENFILENAMEW>() as u32,
            lpstrTitle: title.as_ptr(),
            lpstrFilter: filter.as_ptr(),
            lpstrFile: path.as_mut_ptr(),
            nMaxFile: path.len() as u32,
            Flags: OFN_FILEMUSTEXIST | OFN_HIDEREADONLY | OFN_NOCHANGEDIR,
            ..OPENFILENAMEW::default()
        };
        // SAFETY: the strings are terminated, and `path` has the stated length.
        if unsafe { GetOpenFileNameW(&mut request) } == 0 {
            return None;
        }
        path.split(|unit| *unit == 0).next().map(|path| OsString::from_wide(path).into())
    }
}

struct Follower<'a> {
    poll: &'a Poll<'a>,
    shown: RefCell<Option<Progress>>,
    ended: Cell<bool>,
}

impl Follower<'_> {
    fn redraw(&self, dialog: HWND) {
        let send = |message: i32, first: WPARAM, second: LPARAM| {
            // SAFETY: `dialog` is open, and the only pointer sent outlives the message.
            unsafe { SendMessageW(dialog, message as u32, first, second) };
        };
        let Some(progress) = (self.poll)() else {
            self.ended.set(true);
            return send(TDM_CLICK_BUTTON, FIRST_BUTTON as WPARAM, 0);
        };
        let before = self.shown.replace(Some(progress.clone()));
        if before.as_ref().is_none_or(|before| before.text != progress.text) {
            let text = wide(&progress.text);
            send(TDM_SET_ELEMENT_TEXT, TDE_CONTENT as WPARAM, text.as_ptr() as LPARAM);
        }
        let endless = progress.percent.is_none();
        if before.is_none_or(|before| before.percent.is_none() != endless) {
            send(TDM_SET_MARQUEE_PROGRESS_BAR, endless.into(), 0);
            send(TDM_SET_PROGRESS_BAR_MARQUEE, endless.into(), 0);
        }
        if let Some(percent) = progress.percent {
            send(TDM_SET_PROGRESS_BAR_POS, percent.into(), 0);
        }
    }
}

unsafe extern "system" fn notify(
    dialog: HWND,
    notification: u32,
    _: WPARAM,
    _: LPARAM,
    follower: isize,
) -> HRESULT {
    if notification == TDN_TIMER as u32 {
        // SAFETY: `show` passed the address of a `Follower` that outlives the dialog.
        unsafe { &*std::ptr::with_exposed_provenance::<Follower>(follower as usize) }
            .redraw(dialog);
    }
    S_OK
}

fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}
