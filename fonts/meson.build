builtin_font = get_option('font')
foreach path : [
  '/usr/share/fonts/truetype/roboto/unhinted/RobotoTTF/Roboto-Medium.ttf', # Debian, Ubuntu
  '/usr/share/fonts/google-roboto/Roboto-Medium.ttf', # Fedora
  '/usr/share/fonts/TTF/Roboto-Medium.ttf', # Arch
  '/usr/share/fonts/truetype/Roboto-Medium.ttf', # openSUSE
  '/usr/share/fonts/roboto/Roboto-Medium.ttf', # Alpine, Gentoo
]
  if builtin_font == '' and import('fs').is_file(path)
    builtin_font = path
  endif
endforeach
if not import('fs').is_absolute(builtin_font) or not import('fs').is_file(builtin_font)
  error('The HUD needs a font: install Roboto (fonts-roboto-unhinted), or pass -Dfont=/absolute/path.ttf')
endif
builtin_font_define = '-DBUILTIN_FONT_PATH="@0@"'.format(builtin_font)

cc.has_header('stb/stb_truetype.h', required: true)

fonts = declare_dependency(
  link_with: static_library('fonts', 'builtin.c', 'face.c', 'font.c', 'truetype.c',
    c_args: builtin_font_define,
    dependencies: base),
  dependencies: base)
