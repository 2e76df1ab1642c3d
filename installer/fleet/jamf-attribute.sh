#!/bin/sh
# A Jamf extension attribute: the installed version, or what is wrong.
program=/opt/dsh-codex-setup/dsh-codex-setup

"$program" status --machine --quiet 2>/dev/null
case $? in
0) result=$("$program" --version | cut -d ' ' -f 2) ;;
2) result='invalid policy' ;;
*) result='not installed' ;;
esac
echo "<result>$result</result>"
