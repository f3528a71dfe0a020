#include "config/exclusion.h"

#include <string.h>

#include "base/text.h"
#include "config/word.h"

/* docs/steam.md has these lists too. */
static const char launchers[] =
	"steam+steamwebhelper+steamsysinfo+vulkandriverquery+gldriverquery+heroic+Paradox Launcher";
static const char compositors[] = "gamescope+gamescope-wl+mangoapp+Xwayland+vrcompositor+monado-service";
/* These apply only under Wine, since a native game may well be called "origin" or "explorer". */
static const char windows_launchers[] =
	"EpicGamesLauncher+EpicWebHelper+EOSOverlayRenderer*+EADesktop+EALauncher+EACefSubProcess+Origin+Battle.net+"
	"GalaxyClient+GalaxyClient Helper+upc+UbisoftConnect+UplayWebCore+SocialClubHelper+REDlauncher+REDprelauncher+"
	"Amazon Games UI+msedgewebview2+BethesdaNetLauncher+ffxivlauncher+ffxivlauncher64+IGOProxy+IGOProxy64+"
	"OriginThinSetupInternal+RSI Launcher+StarCitizen_Launcher+MarvelRivals_Launcher+LeagueClient+LeagueClientUx*";
static const char wine_helpers[] =
	"explorer+iexplore+rundll32+services+svchost+plugplay+winedevice+wineboot+winecfg+tabtip+xalia+d3ddriverquery64";

static bool is_among(const char *name, const char *list)
{
	while (*list) {
		char buffer[sizeof(struct name_list)];
		struct text pattern = TEXT_ON(buffer);
		size_t length = strcspn(list, "+");

		text_add_bytes(&pattern, list, length);
		word_drop_ending(buffer, ".exe");
		if (word_matches(buffer, name))
			return true;
		list += length + (list[length] == '+');
	}
	return false;
}

const char *exclusion_reason(const struct program *program, const struct name_list *deny, const struct name_list *allow)
{
	if (is_among(program->name, allow->text))
		return NULL;
	if (is_among(program->name, deny->text))
		return "is named by the option deny";
	if (is_among(program->name, launchers) || (program->is_windows && is_among(program->name, windows_launchers)))
		return "is a launcher, or part of one";
	if (is_among(program->name, compositors))
		return "is a compositor, or part of one";
	if (program->is_windows && is_among(program->name, wine_helpers))
		return "is one of Wine's own programs";
	if (program->engine && strcmp(program->engine, "GTK") == 0)
		return "draws with GTK, as desktop programs do";
	return NULL;
}
