"""What a user's config may say, the catalogue of cohorts and the papers' designs."""
