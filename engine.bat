@echo off
rem Starts Kodachi; register this file in a GUI. "engine.bat setup [EXTRA...]" only prepares .venv.
setlocal
set KODACHI_IN_BATCH=1

rem The zip brings a Python of its own.
set PYTHON="%~dp0python\python.exe"
if exist %PYTHON% goto run
set PYTHON="%~dp0.venv\Scripts\python.exe"
if exist %PYTHON% goto run

set PYTHON="%KODACHI_PYTHON%"
if defined KODACHI_PYTHON call :probe && goto run
set PYTHON=py -3
call :probe && goto run
set PYTHON=python
call :probe && goto run
echo kodachi: error: a 64-bit Python 3.10 or newer is needed; get it from https://www.python.org/downloads/ 1>&2
pause
exit /b 1

:run
%PYTHON% -X utf8 "%~dp0engine\launcher.py" %*
exit /b %errorlevel%

:probe
%PYTHON% -c "import sys; sys.exit(sys.version_info < (3, 10) or sys.maxsize < 2**32)" <nul >nul 2>nul
exit /b %errorlevel%
