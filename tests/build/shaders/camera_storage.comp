#version 430
layout(std430) buffer Camera { mat4 view; float zoom; } camera;
