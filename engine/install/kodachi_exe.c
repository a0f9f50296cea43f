/* kodachi.exe, for GUIs that list only .exe files. It runs launcher.py under the zip's Python, with no cmd.exe in
   between to misread the folder's name. .ci/windows compiles it. */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <stdio.h>
#include <wchar.h>

#define LONGEST_COMMAND 32768

static wchar_t folder[LONGEST_COMMAND], command[LONGEST_COMMAND];

/* What follows the program's own name, just as it was quoted. */
static const wchar_t *arguments(void) {
    const wchar_t *rest = GetCommandLineW();
    for (BOOL quoted = FALSE; *rest && (quoted || (*rest != L' ' && *rest != L'\t')); rest++) quoted ^= *rest == L'"';
    return rest;
}

/* Ctrl-C reaches Python too, which has work of its own to do then. */
static BOOL WINAPI wait_for_python(DWORD event) { return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT; }

int main(void) {
    GetModuleFileNameW(NULL, folder, LONGEST_COMMAND);
    *wcsrchr(folder, L'\\') = 0;
    swprintf(command, LONGEST_COMMAND, L"\"%ls\\python\\python.exe\" -X utf8 \"%ls\\engine\\install\\launcher.py\"%ls",
             folder, folder, arguments());

    STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    start.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
    start.hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE);
    start.hStdError = GetStdHandle(STD_ERROR_HANDLE);
    DWORD console, flags = CREATE_SUSPENDED | (GetConsoleProcessList(&console, 1) ? 0 : CREATE_NO_WINDOW);
    PROCESS_INFORMATION python;
    if (!CreateProcessW(NULL, command, NULL, NULL, TRUE, flags, NULL, NULL, &start, &python)) {
        printf("info string error: python\\python.exe cannot be started (error %lu); "
               "unpack the whole zip, and leave kodachi.exe in its folder\n", GetLastError());
        return 1;
    }

    /* The job ends the engine when a GUI kills this process. */
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, python.hProcess);
    SetConsoleCtrlHandler(wait_for_python, TRUE);
    ResumeThread(python.hThread);

    DWORD status = 1;
    WaitForSingleObject(python.hProcess, INFINITE);
    GetExitCodeProcess(python.hProcess, &status);
    return (int)status;
}
