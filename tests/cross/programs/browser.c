/* Stands in for the default browser: it writes the address to C:\address.txt. */
#include <stdio.h>
#include <windows.h>

int wmain(int count, WCHAR **words) {
  FILE *file = fopen("C:\\address.new", "w");
  fprintf(file, "%ls", words[count - 1]);
  fclose(file);
  return rename("C:\\address.new", "C:\\address.txt");
}
