/* `user TEXT [BUTTON [FILE]]` waits for a dialog that shows TEXT, prints all that it shows, types
   FILE and presses BUTTON. If TEXT never comes, or a failure's page does, it exits with 1. */
#include <stdio.h>
#include <windows.h>
#include <dlgs.h>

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
  ULONGLONG deadline = GetTickCount64() + 180000;
  do {
    Sleep(200);
    shown[0] = 0;
    dialog = FindWindowW(L"#32770", NULL);
    if (dialog && IsWindowVisible(dialog)) EnumChildWindows(dialog, collect, 0);
  } while (!wcsstr(shown, words[1]) && !wcsstr(shown, L"Show log") && GetTickCount64() < deadline);
  WideCharToMultiByte(CP_UTF8, 0, shown, -1, text, sizeof text, NULL, NULL);
  fputs(text, stdout);
  if (!wcsstr(shown, words[1])) return 1;
  if (count < 3) return 0;
  if (count > 3) SendDlgItemMessageW(dialog, cmb13, WM_SETTEXT, 0, (LPARAM)words[3]);
  HWND button = FindWindowExW(dialog, NULL, L"Button", words[2]);
  if (!button) return 1;
  PostMessageW(dialog, WM_COMMAND, GetDlgCtrlID(button), (LPARAM)button);
  while (IsWindow(dialog) && GetTickCount64() < deadline) Sleep(50);
  return IsWindow(dialog);
}
