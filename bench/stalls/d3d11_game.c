/* A Direct3D 11 game with planted stalls, for Wine. Checkers that run on Linux see an empty file. */
#ifdef _WIN32
#define COBJMACROS
#include <d3d11.h>
#include <stdio.h>
#include <stdlib.h>

#include "bench/stalls/guest.h"

#define WORK_MS 5
/* Linux names the main thread after the executable. */
#define THREAD_NAME "d3d11-game.exe"

static void check(HRESULT result, const char *what)
{
	if (SUCCEEDED(result))
		return;
	fprintf(stderr, "d3d11-game: cannot %s: 0x%lx\n", what, (unsigned long)result);
	exit(1);
}

int main(void)
{
	DXGI_SWAP_CHAIN_DESC description = {
		.BufferDesc.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
		.SampleDesc.Count = 1,
		.BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
		.BufferCount = 1,
		.OutputWindow = CreateWindowA("STATIC", "Stalls", WS_POPUP | WS_VISIBLE, 0, 0, 96, 64, NULL, NULL, NULL, NULL),
		.Windowed = TRUE,
	};
	IDXGISwapChain *swapchain;
	ID3D11Device *device;
	ID3D11DeviceContext *context;
	ID3D11Resource *image;
	ID3D11RenderTargetView *view;
	MSG message;

	check(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION,
	                                    &description, &swapchain, &device, NULL, &context),
	      "create a device");
	check(IDXGISwapChain_GetBuffer(swapchain, 0, &IID_ID3D11Resource, (void **)&image), "get the back buffer");
	check(ID3D11Device_CreateRenderTargetView(device, image, NULL, &view), "create a view");
	while (guest_frame(THREAD_NAME)) {
		check(IDXGISwapChain_Present(swapchain, 0, 0), "present");
		while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE))
			DispatchMessageA(&message);
		guest_spin(WORK_MS);
		ID3D11DeviceContext_ClearRenderTargetView(context, view, ((float[]){ 0.2f, 0.4f, 0.6f, 1 }));
	}
	/* Only what happened over a second ago is sure to be in the recording, however Wine ends the process. */
	Sleep(1500);
	return 0;
}
#endif
