#include "session/analyzer/capture.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"

#define TIMEOUT_S 3

const char *capture_begin(struct capture *capture, struct pending_request *request, struct analysis *analysis,
                          int64_t t_ns)
{
	if (!capture->writer->folder || writer_is_stalled(capture->writer)) {
		request_complete(request, REQUEST_FAILED);
		return capture->writer->folder ? "No capture: disk stalled" : "No capture: no output folder";
	}
	capture->request = request_join(capture->request, request);
	if (capture->id)
		return NULL;

	struct capture_event event = { t_ns, analysis_copy_spans(analysis),
		                           observation_log_capture(capture->observations) };

	if (!writer_add(capture->writer, EVENT_CAPTURE, &event, sizeof(event))) {
		free(event.spans);
		free(event.observations.at);
	}
	capture->deadline_ns = clock_now_ns() + TIMEOUT_S * NS_PER_S;
	capture->swapchain = analysis_last_present(analysis)->swapchain;
	capture->id = ++capture->last_id;
	return NULL;
}

static const char *finish(struct capture *capture, struct capture_image image)
{
	struct png_job job = { image, .request = capture->request };

	if (!writer_add(capture->writer, EVENT_CAPTURE_IMAGE, &job, sizeof(job))) {
		free(image.rgb);
		request_complete(job.request, REQUEST_FAILED);
	}
	capture->request = NULL;
	capture->id = 0;
	return image.rgb ? "Captured" : "Captured, with no picture";
}

const char *capture_update(struct capture *capture, const struct request *request)
{
	bool has_image = request->kind == REQUEST_CAPTURE_IMAGE, is_ours = has_image && request->capture_id == capture->id;
	const char *notice = NULL;

	if (has_image && !is_ours)
		free(request->image.rgb);
	if (!capture->id)
		return NULL;
	if (is_ours) {
		notice = finish(capture, request->image);
	} else if (clock_now_ns() >= capture->deadline_ns) {
		log_problem("the capture has no picture: no frame could be copied within %d s", TIMEOUT_S);
		notice = finish(capture, (struct capture_image){ 0 });
	}
	/* Wake the session thread in each round to poll the front end, and once more at the end to free its memory. */
	eventcount_notify(&capture->writer->shared->wakeup);
	return notice;
}

void capture_fetch_image(const struct capture *capture, struct session_shared *shared, double hdr_white_nits)
{
	struct request request = { REQUEST_CAPTURE_IMAGE, .capture_id = capture->id };

	if (shared->frontend->capture(request.capture_id, capture->swapchain, hdr_white_nits, &request.image) &&
	    !requests_send(&shared->requests, &request))
		free(request.image.rgb);
}
