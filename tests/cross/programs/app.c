/* The stand-in App's executable on Windows. In Electron's Node mode it runs `electron.cjs` with
   its arguments; otherwise it leaves a file named `opened`. */
#include <stdio.h>
#include <windows.h>
#include <shlwapi.h>

int wmain(void) {
  static WCHAR folder[MAX_PATH], line[32768];
  GetModuleFileNameW(NULL, folder, MAX_PATH);
  PathRemoveFileSpecW(folder);
  if (!_wgetenv(L"ELECTRON_RUN_AS_NODE")) {
    return fclose(_wfopen(PathCombineW(line, folder, L"opened"), L"w"));
  }
  swprintf(line, ARRAYSIZE(line), L"\"%ls\\resources\\runtime\\bin\\node.exe\" \"%ls\\electron.cjs\" %ls",
           folder, folder, PathGetArgsW(GetCommandLineW()));
  STARTUPINFOW startup;
  PROCESS_INFORMATION child;
  DWORD code = 127;
  GetStartupInfoW(&startup);
  if (CreateProcessW(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
  }
  return code;
}
