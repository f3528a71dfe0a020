/* A Direct3D 11 game with the threads of a common engine, for Wine. The game thread simulates a frame with the help
 * of a job pool, while the render thread draws the frame before. Checkers that run on Linux see an empty file. */
#ifdef _WIN32
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "bench/stalls/d3d11_window.h"
#include "bench/stalls/guest.h"

#define FRAMES_MAX 100000
#define STALLS_MAX 64
#define WORKERS 3
#define JOBS_PER_FRAME 6
#define GAME_WORK_MS 1.0
#define RENDER_WORK_MS 0.7
#define JOB_WORK_MS 0.2

static const char usage[] =
	"usage: engine.exe [--frames N] [--cap FPS] [--terminate] [--stall THREAD:KIND:FRAME:MS]...\n"
	"THREAD is game, render or job. KIND is cpu, sleep or file, which reads level.pak.\n"
	"--terminate ends the game by TerminateProcess. It writes presents.jsonl before it ends.\n";

static struct {
	unsigned frames, cap_fps;
	bool terminate;
	struct stall {
		char thread[8], kind[8];
		unsigned frame, ms;
	} stalls[STALLS_MAX];
	unsigned stall_count;
} options = { .frames = 300 };

/* Wine serves these locks with futexes. */
static struct {
	SRWLOCK lock;
	CONDITION_VARIABLE posted, finished;
	unsigned frame, untaken, unfinished;
} jobs;

/* Wine serves these events through wineserver. */
static HANDLE frame_ready, frame_taken;
static double presents_ms[FRAMES_MAX + 1];

static void refuse(void)
{
	fputs(usage, stderr);
	exit(2);
}

static void read_options(char **words)
{
	for (; *words; words++) {
		if (strcmp(*words, "--terminate") == 0) {
			options.terminate = true;
		} else if (strcmp(*words, "--frames") == 0 && words[1]) {
			options.frames = strtoul(*++words, NULL, 10);
		} else if (strcmp(*words, "--cap") == 0 && words[1]) {
			options.cap_fps = strtoul(*++words, NULL, 10);
		} else if (strcmp(*words, "--stall") == 0 && words[1] && options.stall_count < STALLS_MAX) {
			struct stall *stall = &options.stalls[options.stall_count++];

			if (sscanf(*++words, "%7[a-z]:%7[a-z]:%u:%u", stall->thread, stall->kind, &stall->frame, &stall->ms) != 4)
				refuse();
		} else {
			refuse();
		}
	}
	if (options.frames > FRAMES_MAX)
		refuse();
}

static void stall_if_planted(const char *thread, unsigned frame)
{
	for (const struct stall *stall = options.stalls; stall < options.stalls + options.stall_count; stall++) {
		if (stall->frame != frame || strcmp(stall->thread, thread) != 0)
			continue;
		if (strcmp(stall->kind, "cpu") == 0)
			guest_spin(stall->ms);
		else if (strcmp(stall->kind, "sleep") == 0)
			Sleep(stall->ms);
		else if (strcmp(stall->kind, "file") == 0)
			guest_read(stall->ms);
		else
			refuse();
	}
}

/* MinGW's import library lacks SetThreadDescription. Wine passes the name on to Linux. */
static void name_thread(const wchar_t *name)
{
	HRESULT(WINAPI * describe)
	(HANDLE, const wchar_t *) = (void *)GetProcAddress(GetModuleHandleA("kernelbase.dll"), "SetThreadDescription");

	describe(GetCurrentThread(), name);
}

static DWORD WINAPI work(void *unused)
{
	(void)unused;
	name_thread(L"job");
	AcquireSRWLockExclusive(&jobs.lock);
	for (;;) {
		while (jobs.untaken == 0)
			SleepConditionVariableSRW(&jobs.posted, &jobs.lock, INFINITE, 0);
		unsigned frame = jobs.frame;
		bool is_last = --jobs.untaken == 0;

		ReleaseSRWLockExclusive(&jobs.lock);
		guest_spin(JOB_WORK_MS);
		if (is_last)
			stall_if_planted("job", frame);
		AcquireSRWLockExclusive(&jobs.lock);
		if (--jobs.unfinished == 0)
			WakeConditionVariable(&jobs.finished);
	}
	return 0;
}

static void run_jobs(unsigned frame)
{
	AcquireSRWLockExclusive(&jobs.lock);
	jobs.frame = frame;
	jobs.untaken = jobs.unfinished = JOBS_PER_FRAME;
	WakeAllConditionVariable(&jobs.posted);
	while (jobs.unfinished > 0)
		SleepConditionVariableSRW(&jobs.finished, &jobs.lock, INFINITE, 0);
	ReleaseSRWLockExclusive(&jobs.lock);
}

static DWORD WINAPI render(void *unused)
{
	(void)unused;
	name_thread(L"render");
	for (unsigned frame = 1; frame <= options.frames; frame++) {
		WaitForSingleObject(frame_ready, INFINITE);
		SetEvent(frame_taken);
		guest_spin(RENDER_WORK_MS);
		stall_if_planted("render", frame);
		window_present();
		presents_ms[frame] = guest_now_ms();
	}
	return 0;
}

/* Keeps the mean rate, although Sleep takes whole milliseconds. Time that was lost in a stall is not made up. */
static void hold_cap(void)
{
	static double due_ms;
	double period_ms = 1000.0 / options.cap_fps, now_ms = guest_now_ms();

	due_ms = now_ms > due_ms + 2 * period_ms ? now_ms : due_ms + period_ms;
	if (due_ms > now_ms)
		Sleep((DWORD)(due_ms - now_ms));
}

/* A thread that owns a window must take its messages while it waits, or a present that sends it one would hang. */
static void wait_taking_messages(HANDLE handle)
{
	do
		window_take_messages();
	while (MsgWaitForMultipleObjects(1, &handle, FALSE, INFINITE, QS_ALLINPUT) != WAIT_OBJECT_0);
}

static void write_log(void)
{
	FILE *file = fopen("presents.jsonl", "wb");

	for (unsigned frame = 1; file && frame <= options.frames; frame++)
		fprintf(file, "{\"frame\":%u,\"at_ms\":%.3f}\n", frame, presents_ms[frame]);
	if (!file || fclose(file) != 0) {
		perror("presents.jsonl");
		exit(1);
	}
}

int main(int count, char **words)
{
	(void)count;
	read_options(words + 1);
	window_open(320, 240);
	frame_ready = CreateEventA(NULL, FALSE, FALSE, NULL);
	frame_taken = CreateEventA(NULL, FALSE, TRUE, NULL);
	for (int i = 0; i < WORKERS; i++)
		CreateThread(NULL, 0, work, NULL, 0, NULL);
	HANDLE renderer = CreateThread(NULL, 0, render, NULL, 0, NULL);

	for (unsigned frame = 1; frame <= options.frames; frame++) {
		guest_spin(GAME_WORK_MS);
		stall_if_planted("game", frame);
		run_jobs(frame);
		wait_taking_messages(frame_taken);
		SetEvent(frame_ready);
		if (options.cap_fps)
			hold_cap();
	}
	wait_taking_messages(renderer);
	write_log();
	if (options.terminate)
		TerminateProcess(GetCurrentProcess(), 0);
	return 0;
}
#endif
