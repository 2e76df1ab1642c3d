// A scratch root that passes for a Mac with two users, as far as the pkg's scripts can tell.
// It holds this machine's programs read-only, and its own /etc, /opt, /Library and /Users.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { cache, root } from '../support/fixtures.mjs'
import { run } from '../support/processes.mjs'

const users = { li: 501, sam: 502, _mbsetupuser: 248 }
const each = (line) => Object.entries(users).map(line).join('\n')

/** What the scripts call of macOS. `sam` is not logged in. */
const commands = {
  who: 'echo "root console"; echo "_mbsetupuser console"; echo "li console"; echo "sam ttys000"',
  dscl: `echo 'root 0\n${each(([name, id]) => `${name} ${id}`)}'`,
  pkgutil: 'true',
  sudo: 'user=$3; shift 3; exec as "$user" "$@"',
  as: `user=$1; shift
    exec setpriv --reuid "$user" --regid 20 --clear-groups env -i HOME="/Users/$user" \\
      PATH=/usr/bin:/bin DSH_TELEMETRY_DISABLED=1 "$@"`,
  launchctl: `[ "$1" = bootstrap ] || exit 3
    echo "$2" >>/tmp/bootstrapped
    cd / && as "$(id -nu "\${2#gui/}")" $(sed -n '/<array>/,/<.array>/s/<[^>]*>//gp' "$3") || true`,
}

export function createMac(folder) {
  const file = (path) => join(folder, path)
  function write(path, content, mode = 0o644) {
    fs.mkdirSync(dirname(file(path)), { recursive: true })
    fs.writeFileSync(file(path), content, { mode })
    return path
  }
  const accounts = each(([name, id]) => `${name}:x:${id}:20::/Users/${name}:/bin/sh`)
  write('/etc/passwd', `root:x:0:0::/var/root:/bin/sh\n${accounts}\n`)
  write('/etc/group', 'wheel:x:0:\nstaff:x:20:\n')
  for (const [name, body] of Object.entries(commands)) {
    write(`/mac/${name}`, `#!/bin/sh\n${body}\n`, 0o755)
  }
  for (const path of ['/tmp', '/var/root']) fs.mkdirSync(file(path), { recursive: true })
  fs.chmodSync(file('/tmp'), 0o1777)
  for (const [name, id] of Object.entries(users)) {
    fs.mkdirSync(file(`/Users/${name}`), { recursive: true })
    fs.chownSync(file(`/Users/${name}`), id, 20)
  }
  const system = ['/bin', '/lib', '/lib64', '/usr', '/etc/alternatives', '/etc/ssl/certs']
  const shared = [...system, root, fs.realpathSync(cache)].filter(fs.existsSync)
  const enter = `for path; do mkdir -p "$0$path"; mount -o bind,ro "$path" "$0$path"; done
    mkdir -p "$0/dev" "$0/proc"; mount --rbind /dev "$0/dev"; mount -t proc proc "$0/proc"
    exec /usr/sbin/chroot "$0" sh -c "$COMMAND"`

  return {
    file,
    write,
    has: (path) => fs.existsSync(file(path)),
    read: (path) => fs.readFileSync(file(path), 'utf8'),

    /** Runs shell code as root. `as USER COMMAND` runs a command as that user. */
    shell: (command) =>
      run('unshare', ['--mount', 'sh', '-ec', enter, folder, ...shared], {
        env: { PATH: '/mac:/usr/bin:/bin', HOME: '/var/root', COMMAND: command },
        timeout: 400_000,
      }),

    /** Does what Installer does with a pkg that has only scripts, under a strict umask. */
    install(pkg) {
      const scripts = fs.mkdtempSync(file('/tmp/scripts-'))
      execFileSync('sh', ['-c', 'bsdtar -xOf "$0" Scripts | bsdtar -xf - -C "$1"', pkg, scripts])
      return this.shell(`umask 077; ${scripts.slice(folder.length)}/postinstall /the.pkg / /`)
    },
  }
}
