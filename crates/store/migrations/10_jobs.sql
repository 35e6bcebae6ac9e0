-- When each user last had an upload in a worker's hands, which decides whose turn it is.
CREATE INDEX served_uploads ON uploads (owner_id, held_until) WHERE held_until > 0;
CREATE INDEX unread_uploads ON uploads (owner_id, created_at) WHERE stage IN ('queued', 'reading');
