# Copy to .gitlab-ci.yml. Set two CI/CD variables: FREEZEGATE, what pip should install, and FREEZEGATE_TOKEN, a masked
# project access token with write_repository, for the branch freezegate/log. Change the lines marked "your project".
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

default:
  image: python:3.13

hooks:
  script:
    - pip install "$FREEZEGATE"
    - freezegate check

base:
  script:
    - git fetch origin "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_SHA}" && git checkout -q FETCH_HEAD
    - pip install pytest .  # your project
    - pytest --junitxml=base.xml || test -s base.xml
  artifacts:
    paths: [base.xml]

gate:
  needs: [base]
  script:
    - pip install pytest "$FREEZEGATE" .  # your project
    - git remote set-url origin "https://freezegate:$FREEZEGATE_TOKEN@$CI_SERVER_HOST/$CI_PROJECT_PATH.git"
    - freezegate gate --base-report base.xml || exit $?
  # A hold spent one replay of a known flake. It is not a pass, so the tests run again.
  retry:
    max: 2
    exit_codes: 75
