#version 430
buffer Camera { mat4 view; float zoom; } camera;
