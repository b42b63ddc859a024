#version 440
layout(std140) uniform Camera { mat4 view; layout(offset = 128) float zoom; } camera;
