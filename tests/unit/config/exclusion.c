#include "config/exclusion.h"

#include "tests/unit/unit.h"

static const struct name_list none;

static bool is_left_alone(const char *name, bool is_windows, const struct name_list *deny,
                          const struct name_list *allow)
{
	return exclusion_reason(&(struct program){ name, is_windows, NULL }, deny, allow) != NULL;
}

static void launchers_are_left_alone_and_games_are_not(void **state)
{
	(void)state;
	assert_true(is_left_alone("steam", false, &none, &none));
	assert_true(is_left_alone("Steam", true, &none, &none));
	assert_true(is_left_alone("Amazon Games UI", true, &none, &none));
	assert_true(is_left_alone("Paradox Launcher", false, &none, &none));
	assert_true(is_left_alone("ffxivlauncher64", true, &none, &none));
	assert_true(is_left_alone("LeagueClientUxRender", true, &none, &none));
	assert_false(is_left_alone("ffxiv_dx11", true, &none, &none));
	assert_false(is_left_alone("League of Legends", true, &none, &none));
	assert_false(is_left_alone("Launcher", false, &none, &none));
	assert_false(is_left_alone("SteamWorld", false, &none, &none));
	assert_false(is_left_alone("wine64-preloader", true, &none, &none));
}

static void windows_names_count_only_under_wine(void **state)
{
	(void)state;
	assert_true(is_left_alone("explorer", true, &none, &none));
	assert_false(is_left_alone("explorer", false, &none, &none));
	assert_false(is_left_alone("origin", false, &none, &none));
}

static void names_match_whole_in_any_case_with_or_without_exe(void **state)
{
	static const struct name_list deny = { "Doom.EXE+q*e+my game" };

	(void)state;
	assert_true(is_left_alone("doom", false, &deny, &none));
	assert_true(is_left_alone("Quake", true, &deny, &none));
	assert_true(is_left_alone("My Game", true, &deny, &none));
	assert_false(is_left_alone("doom2", false, &deny, &none));
}

static void allow_beats_every_reason(void **state)
{
	static const struct name_list all = { "*" }, allow = { "doom+steam.exe" };

	(void)state;
	assert_false(is_left_alone("doom", false, &all, &allow));
	assert_false(is_left_alone("steam", false, &none, &allow));
	assert_true(is_left_alone("quake", false, &all, &allow));
	assert_non_null(exclusion_reason(&(struct program){ "doom", false, "GTK" }, &none, &none));
	assert_null(exclusion_reason(&(struct program){ "doom", false, "GTK" }, &none, &allow));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(launchers_are_left_alone_and_games_are_not),
		cmocka_unit_test(windows_names_count_only_under_wine),
		cmocka_unit_test(names_match_whole_in_any_case_with_or_without_exe),
		cmocka_unit_test(allow_beats_every_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
