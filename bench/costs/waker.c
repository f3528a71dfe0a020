/* Wakes as often as the thread watch does, and does no work. It shows the least that any polling costs on this machine,
 * and how often a sleep ends on time. */
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"

#define PAUSE_US 9500
#define WAKES 300
#define PROMPT_NS (200 * NS_PER_US)

int main(void)
{
	int64_t start_ns = clock_now_ns(), start_cpu_ns = clock_thread_cpu_ns();
	int prompt = 0;

	prctl(PR_SET_TIMERSLACK, 1UL, 0UL, 0UL, 0UL);
	for (int i = 0; i < WAKES; i++) {
		int64_t due_ns = clock_now_ns() + PAUSE_US * NS_PER_US;

		usleep(PAUSE_US);
		prompt += clock_now_ns() - due_ns <= PROMPT_NS;
	}
	printf("figure prompt %f\n", 100.0 * prompt / WAKES);
	printf("figure percent %f\n",
	       100.0 * (double)(clock_thread_cpu_ns() - start_cpu_ns) / (double)(clock_now_ns() - start_ns));
	return 0;
}
