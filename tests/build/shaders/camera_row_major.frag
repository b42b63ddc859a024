layout(std140, row_major) uniform Camera { mat4 view; float zoom; } camera;
