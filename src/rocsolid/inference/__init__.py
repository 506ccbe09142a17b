"""From sufficient statistics to intervals and tests. Nothing here sees a row or names a metric."""
