/* A Direct3D 11 game with planted stalls, for Wine. Checkers that run on Linux see an empty file. */
#ifdef _WIN32
#include "bench/stalls/d3d11_window.h"
#include "bench/stalls/guest.h"

#define WORK_MS 5
/* Linux names the main thread after the executable. */
#define THREAD_NAME "d3d11-game.exe"

int main(void)
{
	window_open(96, 64);
	while (guest_frame(THREAD_NAME)) {
		window_present();
		window_take_messages();
		guest_spin(WORK_MS);
	}
	return 0;
}
#endif
