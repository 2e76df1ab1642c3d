/* `user TEXT [BUTTON]` waits for a dialog that shows TEXT, prints all that it shows, and presses
   BUTTON. If TEXT never comes, it prints what is there instead and exits with 1. */
#include <stdio.h>
#include <windows.h>

static WCHAR shown[16384];

static BOOL CALLBACK collect(HWND control, LPARAM unused) {
  int used = lstrlenW(shown);
  SendMessageW(control, WM_GETTEXT, ARRAYSIZE(shown) - used - 2, (LPARAM)(shown + used));
  lstrcatW(shown, L"\n");
  return TRUE;
}

int wmain(int count, WCHAR **words) {
  static char text[3 * ARRAYSIZE(shown)];
  HWND dialog;
  ULONGLONG deadline = GetTickCount64() + 300000;
  do {
    Sleep(200);
    shown[0] = 0;
    dialog = FindWindowW(L"#32770", NULL);
    if (dialog && IsWindowVisible(dialog)) EnumChildWindows(dialog, collect, 0);
  } while (!wcsstr(shown, words[1]) && !wcsstr(shown, L"Cause:") && GetTickCount64() < deadline);
  WideCharToMultiByte(CP_UTF8, 0, shown, -1, text, sizeof text, NULL, NULL);
  fputs(text, stdout);
  if (!wcsstr(shown, words[1])) return 1;
  if (count < 3) return 0;
  HWND button = FindWindowExW(dialog, NULL, L"Button", words[2]);
  return !button || !PostMessageW(dialog, WM_COMMAND, GetDlgCtrlID(button), (LPARAM)button);
}
