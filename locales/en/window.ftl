# The window that a double-click opens.

pick-app = Choose the DeepSeek Harness App
cancelling = Cancelling…
confirm-removal = Remove Codex from DSH?
confirm-removal-body = This removes the plugin, its settings and its copy of Codex. Your DSH sessions and your Codex sign-in stay.
question-replace = Replace the other Codex plugins?
question-replace-body = Profile "{ $profile }" has { $plugins }, which cannot run beside this plugin.
question-switch = Switch the plugin on?
question-switch-body = It is switched off in profile "{ $profile }".
window-sign-in = Sign in to Codex
window-sign-in-body = The plugin is installed. To use it, sign in with your ChatGPT account in your browser.
window-removed = Codex was removed from DSH
window-fix = Fix: { $hint }
button =
    { $action ->
        [install] Install
        [update] Update
        [repair] Repair
        [remove] Remove
        [choose-app] Choose App…
        [sign-in] Sign in
        [later] Later
        [open-dsh] Open DSH
        [show-log] Show log
        [try-again] Try again
        [yes] Yes
        [no] No
        [cancel] Cancel
       *[close] Close
    }
window-title = Codex for DSH
progress-bytes = { $step }: { $done } of { $total } MB
progress = { $step }…
start-no-dsh = Install or update the DeepSeek Harness App and try again, or choose where it is.
start-found =
    Found DeepSeek Harness{ $version ->
        [none] { "" }
       *[other] { " " }{ $version }
    } in
    { $location }
start-install = Use Codex in DeepSeek Harness
start-install-body = This downloads Codex and adds plugin { $offered }, for you alone. It needs no administrator rights.
start-update = An update is ready
start-update-body = Plugin { $installed } is installed. This updates it to { $offered }.
window-installed = Codex is installed
start-installed-body = Plugin { $installed } is installed. Repair checks every file and restores what is damaged.
working-install = Installing
working-repair = Repairing
working-remove = Removing
working-sign-in = Signing in
working-browser = Continue in your browser…
working-start = Starting…
ready-restart = DSH is running: quit it and open it again. Closing its window is not enough.
ready-sign-in = To use it, sign in under Settings > Models in DSH.
ready-use = In DSH, start a session and choose a Codex model.
window-failed =
    { $kind ->
        [no-dsh] No usable DeepSeek Harness was found
        [network] The connection failed
        [mismatch] A file failed its check
        [plugin-command] DSH could not change its plugins
        [locked] Another setup is running
        [usage] A setting is in the way
       *[other] Setup could not finish
    }
window-cause = Cause: { $cause }
question-default = Start new sessions on Codex?
question-default-body = You then need no DeepSeek key. You can change this at any time in the Codex settings in DSH.
ready-default = New sessions in DSH now start on Codex.
