from django.apps import AppConfig


class NoticesConfig(AppConfig):
    name = "disco.base.notices"

    def ready(self) -> None:
        from disco.base.agents.running import end_watchers
        from disco.base.jobs.kinds import job_kinds, routines
        from disco.base.notices import jobs, watching
        from disco.base.records import watchers
        from disco.base.signoff.asking import nudge_watchers
        from disco.base.signoff.log import entry_watchers

        job_kinds.register(jobs.MAIL_JOB, jobs.POST_JOB)
        routines.extend([jobs.start_what_is_due, jobs.forget_what_is_old])
        watchers.of_comments.append(watching.commented)
        watchers.of_later_mentions.append(watching.mentioned_later)
        watchers.of_writes.append(watching.written)
        watchers.of_marks.append(watching.marked)
        watchers.of_access.append(watching.access_changed)
        entry_watchers.append(watching.logged)
        nudge_watchers.append(watching.nudged)
        end_watchers.append(watching.run_ended)
