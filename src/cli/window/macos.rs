//! The window on macOS: one alert for each page.

use std::path::PathBuf;

use objc2_app_kit::{
    NSAlert, NSAlertFirstButtonReturn, NSAlertStyle, NSApplication, NSApplicationActivationPolicy,
    NSModalResponse, NSModalResponseContinue, NSModalResponseOK, NSOpenPanel, NSProgressIndicator,
};
use objc2_foundation::{MainThreadMarker, NSSize, NSString};

use super::page::{Action, Desktop, Page, Poll, Progress};

const BAR: NSSize = NSSize::new(320.0, 20.0);
const FRAME: std::time::Duration = std::time::Duration::from_millis(30);

pub struct Native(MainThreadMarker);

impl Native {
    pub fn start() -> Self {
        let main_thread = MainThreadMarker::new().expect("the window runs on the main thread");
        let app = NSApplication::sharedApplication(main_thread);
        app.setActivationPolicy(NSApplicationActivationPolicy::Regular);
        app.finishLaunching();
        #[allow(deprecated, reason = "its successor needs macOS 14")]
        app.activateIgnoringOtherApps(true);
        Self(main_thread)
    }

    fn follow(&self, alert: &NSAlert, poll: &Poll<'_>) -> Option<NSModalResponse> {
        let app = NSApplication::sharedApplication(self.0);
        let bar = NSProgressIndicator::new(self.0);
        bar.setFrameSize(BAR);
        alert.setAccessoryView(Some(&bar));
        alert.layout();
        let session = app.beginModalSessionForWindow(&alert.window());
        let mut shown: Option<Progress> = None;
        let response = loop {
            // SAFETY: the session stays open until the loop has ended.
            let response = unsafe { app.runModalSession(session) };
            if response != NSModalResponseContinue {
                break Some(response);
            }
            let Some(progress) = poll() else { break None };
            if shown.as_ref() != Some(&progress) {
                alert.setInformativeText(&NSString::from_str(&progress.text));
                bar.setIndeterminate(progress.percent.is_none());
                bar.setDoubleValue(progress.percent.unwrap_or(0).into());
                // SAFETY: the sender is optional.
                unsafe { bar.startAnimation(None) };
                alert.layout();
                shown = Some(progress);
            }
            std::thread::sleep(FRAME);
        };
        // SAFETY: the session is open, and is not used again.
        unsafe { app.endModalSession(session) };
        alert.window().orderOut(None);
        response
    }
}

impl Desktop for Native {
    fn show(&self, page: &Page, poll: Option<&Poll<'_>>) -> Option<Action> {
        let alert = NSAlert::new(self.0);
        alert.window().setTitle(&NSString::from_str(&page.title));
        alert.setMessageText(&NSString::from_str(&page.heading));
        alert.setInformativeText(&NSString::from_str(&page.body));
        alert.setAlertStyle(match page.failed {
            true => NSAlertStyle::Critical,
            false => NSAlertStyle::Informational,
        });
        for (action, label) in &page.buttons {
            let button = alert.addButtonWithTitle(&NSString::from_str(label));
            if matches!(action, Action::Cancel | Action::Close | Action::No | Action::Later) {
                button.setKeyEquivalent(&NSString::from_str("\u{1b}"));
            }
        }
        let response = match poll {
            Some(poll) => self.follow(&alert, poll)?,
            None => alert.runModal(),
        };
        let index = usize::try_from(response - NSAlertFirstButtonReturn).ok();
        index.and_then(|n| page.buttons.get(n)).or(page.buttons.last()).map(|(action, _)| *action)
    }

    fn pick_app(&self, prompt: &str) -> Option<PathBuf> {
        // An app counts as a file here.
        let panel = NSOpenPanel::openPanel(self.0);
        panel.setMessage(Some(&NSString::from_str(prompt)));
        if panel.runModal() != NSModalResponseOK {
            return None;
        }
        Some(panel.URL()?.path()?.to_string().into())
    }
}
