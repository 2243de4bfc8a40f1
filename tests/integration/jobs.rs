//! Queued work outlives its workers.

use vigie::{
    domain::{GroupId, Job, Lane},
    platform::jobs::{self, Claim},
};

use crate::harness::Vigie;

async fn enqueue(vigie: &Vigie, ranked: &[(Job, i32)]) {
    jobs::enqueue_ranked(&mut vigie.pool.acquire().await.unwrap(), ranked).await.unwrap();
}

async fn claim(vigie: &Vigie) -> Option<Claim> {
    jobs::claim(&vigie.pool, Lane::Suggestion).await.unwrap()
}

async fn pass_an_hour(vigie: &Vigie) {
    vigie.sql("update jobs set run_at = run_at - interval '1 hour'").await;
}

fn suggest(group: i64) -> Job {
    Job::Suggest { group: GroupId(group) }
}

#[tokio::test]
async fn a_dead_workers_job_is_taken_again_once_its_lease_ends() {
    let vigie = Vigie::start().await;
    enqueue(&vigie, &[(suggest(1), 0)]).await;
    let _never_finished = claim(&vigie).await.unwrap();
    assert!(claim(&vigie).await.is_none());
    pass_an_hour(&vigie).await;
    claim(&vigie).await.unwrap().finish(&vigie.pool).await.unwrap();
    assert_eq!(vigie.count("select count(*) from jobs").await, 0);
}

#[tokio::test]
async fn the_most_urgent_runs_first_and_only_a_waiting_job_absorbs_its_repeat() {
    let vigie = Vigie::start().await;
    enqueue(&vigie, &[(suggest(1), 10), (suggest(2), 90)]).await;
    assert_eq!(claim(&vigie).await.unwrap().job, suggest(2));
    enqueue(&vigie, &[(suggest(1), 10), (suggest(2), 90)]).await;
    for expected in [Some(suggest(2)), Some(suggest(1)), None] {
        assert_eq!(claim(&vigie).await.map(|claim| claim.job), expected);
    }
}

#[tokio::test]
async fn a_job_that_keeps_failing_waits_for_an_admin() {
    let vigie = Vigie::start().await;
    enqueue(&vigie, &[(suggest(1), 0)]).await;
    for _ in 0..8 {
        claim(&vigie).await.unwrap().fail(&vigie.pool, "bad\0byte").await.unwrap();
        assert!(claim(&vigie).await.is_none());
        pass_an_hour(&vigie).await;
    }
    assert!(claim(&vigie).await.is_none());
    vigie.binary().run(&["doctor", "--no-model"]).await.assert_failed(1, "has a fault");
    jobs::retry_failed(&mut vigie.pool.acquire().await.unwrap()).await.unwrap();
    assert!(claim(&vigie).await.is_some());
}
