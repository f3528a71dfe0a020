#include "os/process.h"

#include <string.h>
#include <sys/mman.h>

#include "tests/unit/unit.h"

static char name[64];

#define ASSERT_NAME(executable, arguments, expected) \
	do { \
		process_game_name_from(name, sizeof(name), executable, arguments, sizeof(arguments) - 1); \
		assert_string_equal(name, expected); \
	} while (0)

TEST(a_native_game_is_named_by_its_executable)
{
	ASSERT_NAME("/opt/game/quake.x86_64", "other\0setup.exe\0", "quake.x86_64");
	ASSERT_NAME("/opt/game/Native.EXE", "", "Native");
	ASSERT_NAME("/opt/game/quake (deleted)", "", "quake");
	ASSERT_NAME("/opt/winery", "winery\0a.exe\0", "winery");
	ASSERT_NAME("/memfd:packed (deleted)", "./quake\0", "quake");
	process_game_name(name, sizeof(name));
	assert_string_equal(name, "test_process");
}

TEST(a_game_under_wine_is_named_by_its_exe)
{
	ASSERT_NAME("/usr/lib/wine/wine64-preloader", "C:\\Games\\My Game.Exe\0-launcher\0other.exe\0", "My Game");
	ASSERT_NAME("/usr/lib/wine/wine", "wine\0/mnt/games/witcher3.exe\0", "witcher3");
	ASSERT_NAME("/usr/lib/wine/wine-preloader", "Z:\\games\\client.bin\0-from\0launcher.exe\0", "client.bin");
	ASSERT_NAME("/usr/lib/wine/wine64", "wine64\0", "wine64");
}

TEST(a_game_started_through_the_dynamic_loader_keeps_its_name)
{
	ASSERT_NAME("/lib/ld-linux-x86-64.so.2", "ld.so\0--library-path\0lib\0--inhibit-cache\0bin/quake\0-fast\0",
	            "quake");
	ASSERT_NAME("/lib/ld-2.31.so", "ld.so\0/opt/wine64\0quake.exe\0", "quake");
}

TEST(a_game_under_an_emulator_keeps_its_name)
{
	ASSERT_NAME("/usr/bin/box64", "./quake.x86_64\0-fast\0", "quake.x86_64");
	ASSERT_NAME("/usr/bin/FEX", "C:\\Games\\My Game.exe\0", "My Game");
	ASSERT_NAME("/usr/bin/FEXInterpreter", "FEXInterpreter\0/opt/wine/bin/wine\0/games/witcher3.exe\0", "witcher3");
	ASSERT_NAME("/usr/bin/box64", "box64\0", "box64");
	assert_true(process_game_name_from(name, sizeof(name), "/usr/bin/FEX", "C:\\a.exe", sizeof("C:\\a.exe")));
	assert_false(process_game_name_from(name, sizeof(name), "/usr/bin/FEX", "./a.exe", sizeof("./a.exe")));
}

TEST(a_name_is_plain_text_and_safe_as_a_folder)
{
	ASSERT_NAME("/opt/a\033[2Jb\n", "", "a\uFFFD[2Jb\uFFFD");
	ASSERT_NAME("/opt/wine", "C:\\...exe\0", "unknown");
	ASSERT_NAME("/opt/wine", "C:\\.exe\0", "unknown");
	ASSERT_NAME("", "", "unknown");
}

TEST(ram_counts_touched_memory_only)
{
	const int64_t bytes = 64 << 20;
	int64_t before = process_ram_bytes();
	char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_true(before > 0 && memory != MAP_FAILED);
	assert_true(process_ram_bytes() < before + bytes / 2);
	memset(memory, 1, bytes);
	assert_in_range(process_ram_bytes() - before, bytes / 2, 2 * bytes);
	munmap(memory, bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_native_game_is_named_by_its_executable),
		cmocka_unit_test(a_game_under_wine_is_named_by_its_exe),
		cmocka_unit_test(a_game_started_through_the_dynamic_loader_keeps_its_name),
		cmocka_unit_test(a_game_under_an_emulator_keeps_its_name),
		cmocka_unit_test(a_name_is_plain_text_and_safe_as_a_folder),
		cmocka_unit_test(ram_counts_touched_memory_only),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
