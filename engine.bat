@echo off
rem Starts Kodachi; register this file in a GUI. "engine.bat setup [EXTRA...]" only prepares .venv.
setlocal
set KODACHI_IN_BATCH=1

rem The zip brings a Python of its own.
set PYTHON="%~dp0python\python.exe"
if exist %PYTHON% goto run

rem A running Python cannot replace itself, so another one has to finish or remake .venv.
set PYTHON="%~dp0.venv\Scripts\python.exe"
if exist "%~dp0.venv\kodachi-unfinished-venv" goto find
if not exist %PYTHON% goto find
%PYTHON% -X utf8 "%~dp0engine\install\launcher.py" %*
rem With 103 it says that the Python from which it was made has gone.
if not %errorlevel%==103 exit /b %errorlevel%

:find
set PYTHON=py -3
if defined KODACHI_PYTHON set PYTHON="%KODACHI_PYTHON%"
call :probe
if %errorlevel%==0 goto run
set PYTHON=python
call :probe
if %errorlevel%==0 goto run
set CAUSE=a 64-bit Python 3.10 or newer is needed; get it from https://www.python.org/downloads/
echo kodachi: error: %CAUSE% 1>&2
if not "%~1"=="" exit /b 1
echo info string error: %CAUSE%
pause
exit /b 1

:run
%PYTHON% -X utf8 "%~dp0engine\install\launcher.py" %*
exit /b %errorlevel%

:probe
%PYTHON% -c "import sys; sys.exit(sys.version_info < (3, 10) or sys.maxsize < 2**32)" <nul >nul 2>nul
exit /b %errorlevel%
