"""Why a comparison came out as it did, and the page that shows it."""
