/* The 32-bit process in which `culprit doctor` tries the 32-bit layer. */
#include <unistd.h>

#include "cli/doctor/trial.h"

int main(int argc, char **argv)
{
	_exit(trial_report(argc > 1 ? argv[1] : ""));
}
