from django.apps import AppConfig

from disco import hooks


class NotificationsConfig(AppConfig):
    name = "disco.notifications"
    # The label that the tables and migrations were released under.
    label = "notices"

    def ready(self) -> None:

        from disco.notifications import receivers, tasks

        hooks.job_kinds.register(tasks.MAIL_JOB, tasks.POST_JOB)
        hooks.periodic_tasks.register(
            receivers.remind_signers, tasks.enqueue_due_messages, tasks.delete_old_messages
        )
        hooks.comment_added.register(receivers.on_comment_added)
        hooks.comment_edited.register(receivers.on_comment_edited)
        hooks.suggestion_added.register(receivers.on_suggestion_added)
        hooks.blocks_edited.register(receivers.on_blocks_edited)
        hooks.items_saved.register(receivers.on_items_saved)
        hooks.items_went_stale.register(receivers.on_items_went_stale)
        hooks.access_changed.register(receivers.on_access_changed)
        hooks.log_entry_added.register(receivers.on_log_entry_added)
        hooks.signers_nudged.register(receivers.on_signers_nudged)
        hooks.run_ended.register(receivers.on_run_ended)
