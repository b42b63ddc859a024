// What `track` tells `resolve` about a sample. It travels in four bytes, which can be averaged.
#pragma once

struct Clues {
    // What its gap from the history says of aliasing: 2 if it hit a wire or crossed an edge,
    // 0 if it goes on a run to one side, and else 1.
    float credit;
    // From 0 to 1, how far it lies from the history, beyond what aliasing explains.
    float surprise;
    // How far the samples here have lately lain to one side of the history, in units of what aliasing explains.
    float lean;
    // The doubt that the history shows the same surface. A doubt of d leaves it at most 1 / d samples.
    float hidden;
};

// The lean is stored in steps of a tenth, and a lean of 0 is stored exactly. So is a credit of 1.
const float LEAN_RANGE = 25.5, NO_LEAN = 128.0 / 255.0, ONE_CREDIT = 127.0 / 255.0;

vec4 pack_clues(Clues clues) {
    float lean = clamp(clues.lean / LEAN_RANGE + NO_LEAN, 0.0, 1.0);
    return vec4(clues.credit * ONE_CREDIT, clues.surprise, lean, 1.0 / (1.0 + clues.hidden));
}

Clues unpack_clues(vec4 bytes) {
    return Clues(bytes.x / ONE_CREDIT, bytes.y, (bytes.z - NO_LEAN) * LEAN_RANGE, 1.0 / max(bytes.w, 1e-4) - 1.0);
}
