//! Other threads set values through remotes and queue tasks, and a draw sees them whole and in order.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

use uniformly::{
    Block, Error, Format, FrameHistory, Remote, Sampler2D, Shader, Taa, Target, Texture, Uniforms,
    glam::{UVec2, vec4},
    history::HistorySnapshot,
};
use uniformly_tests::*;

#[derive(Uniforms, Clone, Default)]
struct Pair {
    a: f32,
    b: f32,
}

fn pair() -> Shader<Pair> {
    shader(Pair::default(), "uniform float a, b;", "vec4(a, b, 0, 0)")
}

const _: () = {
    const fn assert_send_and_sync<T: Send + Sync>() {}
    assert_send_and_sync::<(Shader<Pair>, Remote<Pair>, Block<Pair>, Texture, Target, Sampler2D, Taa, Error)>();
    assert_send_and_sync::<(FrameHistory, HistorySnapshot)>();
};

#[test]
fn the_later_write_wins_be_it_local_or_remote() {
    on_each_api(|gpu| {
        let mut shader = pair();
        let remote = shader.remote();
        remote.set_a(1.0);
        shader.a = 2.0;
        assert_eq!(pixel(gpu, &mut shader).x, 2.0);
        remote.set_a(3.0);
        shader.set_a(4.0);
        assert_eq!(pixel(gpu, &mut shader).x, 4.0);
        shader.a = 5.0;
        remote.set_a(6.0);
        shader.set_b(7.0);
        assert_eq!(pixel(gpu, &mut shader), vec4(6.0, 7.0, 0.0, 0.0));
        drop(shader);
        remote.set_a(8.0);
    });
}

#[test]
fn sets_and_tasks_from_other_threads_are_neither_lost_nor_torn() {
    const ROUNDS: usize = 2000;
    on_each_api(|gpu| {
        let mut shader = pair();
        let ran = Arc::new(AtomicUsize::new(0));
        let remote = shader.remote();
        thread::scope(|scope| {
            let writer = || {
                for round in 1..=ROUNDS {
                    remote.edit(|values| {
                        values.set_a(round as f32);
                        thread::yield_now();
                        values.set_b(-(round as f32));
                    });
                    let ran = ran.clone();
                    remote.run_on_draw(move |_| {
                        ran.fetch_add(1, Ordering::Relaxed);
                        Ok(())
                    });
                }
            };
            let writers = [scope.spawn(writer), scope.spawn(writer)];
            while !writers.iter().all(|writer| writer.is_finished()) {
                let drawn = pixel(gpu, &mut shader);
                assert_eq!(drawn.x, -drawn.y);
            }
        });
        assert_eq!(pixel(gpu, &mut shader), vec4(ROUNDS as f32, -(ROUNDS as f32), 0.0, 0.0));
        assert_eq!(ran.load(Ordering::Relaxed), 2 * ROUNDS);
    });
}

#[test]
fn a_draw_does_not_wait_for_an_edit_and_sees_none_of_it() {
    #[derive(Uniforms)]
    struct Both {
        loose: f32,
        pair: Block<Pair>,
    }
    on_each_api(|gpu| {
        let block = Block::<Pair>::default();
        let declarations = "uniform float loose; layout(std140) uniform Pair { float a, b; };";
        let mut shader = shader(Both { loose: 0.0, pair: block.clone() }, declarations, "vec4(loose, a, b, 0)");
        let remote = shader.remote();
        let (started, has_started) = mpsc::channel();
        let (finish, may_finish) = mpsc::channel();
        let editor = thread::spawn(move || {
            remote.edit(|both| {
                both.set_loose(1.0);
                block.edit(|pair| {
                    pair.a = 2.0;
                    started.send(()).unwrap();
                    may_finish.recv().unwrap()
                })
            })
        });
        has_started.recv().unwrap();
        assert_eq!(pixel(gpu, &mut shader), vec4(0.0, 0.0, 0.0, 0.0));
        finish.send(()).unwrap();
        editor.join().unwrap();
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 2.0, 0.0, 0.0));
    });
}

#[test]
fn tasks_run_in_order_once_and_a_key_replaces_its_task() {
    on_each_api(|gpu| {
        let mut shader = pair();
        let log = Arc::new(Mutex::new(Vec::new()));
        let task = |name| {
            let log = log.clone();
            move |_: &mut uniformly::Gpu| {
                log.lock().unwrap().push(name);
                Ok(())
            }
        };
        shader.run_on_draw(task("first"));
        shader.run_on_draw_keyed("key", task("replaced"));
        shader.remote().run_on_draw(task("last"));
        shader.remote().run_on_draw_keyed("key", task("keyed"));
        pixel(gpu, &mut shader);
        pixel(gpu, &mut shader);
        shader.run_on_draw_keyed("key", task("again"));
        pixel(gpu, &mut shader);
        assert_eq!(*log.lock().unwrap(), ["first", "keyed", "last", "again"]);
    });
}

#[test]
fn a_task_runs_before_the_uploads_and_can_use_the_context() {
    #[derive(Uniforms, Default)]
    struct Copy {
        source: Sampler2D,
    }
    on_each_api(|gpu| {
        let mut shader = shader(Copy::default(), "uniform sampler2D source;", "texture(source, uv)");
        let remote = shader.remote();
        shader.run_on_draw(move |gpu| {
            remote.set_source(Texture::new(gpu, UVec2::ONE, Format::Rgba8, &[255, 0, 255, 0])?.sampler());
            Ok(())
        });
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 0.0, 1.0, 0.0));
    });
}

#[test]
fn after_a_task_fails_or_panics_later_draws_upload_what_is_pending() {
    on_each_api(|gpu| {
        let mut shader = pair();
        let remote = shader.remote();
        pixel(gpu, &mut shader);
        shader.set_a(1.0);
        shader.run_on_draw(|_| Err(Error::Other("no disk".into())));
        shader.run_on_draw(|gpu| gpu.scope(|_| panic!("on purpose")));
        shader.run_on_draw(move |_| {
            remote.set_b(2.0);
            Ok(())
        });
        assert_eq!(draw_error(gpu, &mut shader), "no disk");
        assert!(catch_unwind(AssertUnwindSafe(|| pixel(gpu, &mut shader))).is_err());
        assert_eq!(pixel(gpu, &mut shader), vec4(1.0, 2.0, 0.0, 0.0));
    });
}
