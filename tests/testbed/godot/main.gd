# A 60 fps game with a loading screen at its start and in its middle, and hitches in play.
# It reads level.pak and writes presents.jsonl, a line for each frame drawn, in the folder that GAME_FOLDER names.
extends Node2D

const LOADING_FRAME_MS = 150
const HITCH_MS = 200
# The first and last frame of each load. The game plays on after the last load, until its window is closed.
const LOADS = [[1, 12], [260, 271]]
const HITCHES = {100: "cpu", 180: "file", 360: "sleep"}

var folder = OS.get_environment("GAME_FOLDER")
var presents = File.new()
var frame = 0
var textures = []


func _ready():
	presents.open(folder + "/presents.jsonl", File.WRITE)
	VisualServer.connect("frame_post_draw", self, "log_frame")


func is_loading():
	for frames in LOADS:
		if frame >= frames[0] and frame <= frames[1]:
			return true
	return false


func read_level():
	var file = File.new()
	file.open(folder + "/level.pak", File.READ)
	var bytes = file.get_buffer(file.get_len())
	file.close()
	return bytes


func load_texture():
	var image = Image.new()
	image.create_from_data(512, 512, false, Image.FORMAT_RGBA8, read_level())
	image.generate_mipmaps()
	var texture = ImageTexture.new()
	texture.create_from_image(image)
	return texture


func work_for(ms, kind):
	var end_ms = OS.get_ticks_msec() + ms
	var loaded = []
	while OS.get_ticks_msec() < end_ms:
		match kind:
			"load":
				if loaded.size() < 8:
					loaded.append(load_texture())
				else:
					read_level()
			"file":
				read_level()
			"sleep":
				OS.delay_msec(ms)
	textures += loaded


# A minimised game goes on processing, but draws nothing.
func _process(_delta):
	if frame > Engine.get_frames_drawn():
		return
	frame += 1
	if is_loading():
		work_for(LOADING_FRAME_MS, "load")
	elif frame in HITCHES:
		work_for(HITCH_MS, HITCHES[frame])
	update()


func _draw():
	if is_loading():
		draw_rect(Rect2(20, 140, 30 * (frame % 13), 20), Color.white)
		return
	for i in 12:
		var place = Vector2(184, 134) + Vector2(110, 0).rotated(frame / 60.0 + i * TAU / 12)
		draw_rect(Rect2(place, Vector2(32, 32)), Color.from_hsv(i / 12.0, 0.7, 1))


func log_frame():
	presents.store_line(to_json({
		"frame": frame,
		"at_ms": OS.get_ticks_usec() / 1000.0,
		"loading": is_loading(),
		"hitch": HITCHES.get(frame),
	}))
	presents.flush()
