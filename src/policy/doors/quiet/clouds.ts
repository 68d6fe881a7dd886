import { valuesOf } from '../strict-flags.js';
import { type Check, noOperands, type QuietForms } from './form.js';

/** The AWS CLI puts the contents of a `file://` in its place, and az those of an `@file`. */
const noFiles: Check = (_, argv) => !argv.some((word) => /(fileb?|https?):\/\/|(^|=)@/.test(word));
/** A region becomes part of the name of the host that gets the user's token. */
const plainRegion: Check = (read) => valuesOf(read, '--region').every((region) => /^[\w-]+$/.test(region));
const cloud: Check = (...given) => noFiles(...given) && plainRegion(...given);
const cloudList: Check = (...given) => noOperands(...given) && cloud(...given);

/** With a region such as `s3` or `s3-us-west-2`, the host is a bucket that anyone may own. */
const AWS_REGION = /^([a-z]+(-[a-z]+)+-\d+|aws-global|auto)$/;
const aws: Check = (read, argv, facts) =>
  noFiles(read, argv, facts) &&
  valuesOf(read, '--region').every((region) => AWS_REGION.test(region)) &&
  // This starts a pager.
  !argv.includes('help');
const awsList: Check = (...given) => noOperands(...given) && aws(...given);

/** A bucket's name begins the address. An ARN in its place brings a region of its own, or with `arn:aws@HOST:PORT/…` any host. */
const BUCKET = /^[\w.-]+$/;
const BUCKET_AND_KEY = /^(s3:\/\/)?[\w.-]*(\/|$)/;
const s3: Check = (read, ...rest) =>
  aws(read, ...rest) &&
  valuesOf(read, '--bucket').every((name) => BUCKET.test(name)) &&
  read.operands.every((path) => BUCKET_AND_KEY.test(path));

const AWS = '--profile= --region= --output= --query= --max-items= --no-cli-pager --no-paginate';
/** Not `--filter`, which gcloud evaluates in Python, and on fields that a listing leaves out, such as a password. */
const GCLOUD = '--project= --region= --limit=';

export const CLOUDS: QuietForms = {
  'aws sts get-caller-identity': { flags: AWS, check: awsList },
  'aws s3 ls': { flags: `${AWS} --recursive --human-readable --summarize`, check: s3, hasText: true },
  // Not every `list-` and `describe-`: those of Lambda, task definitions and stacks print secrets.
  'aws s3api list-buckets|list-objects-v2': { flags: `${AWS} --bucket= --prefix=`, check: s3 },
  'aws ec2 describe-instances|describe-security-groups|describe-vpcs|describe-subnets|describe-volumes': {
    flags: `${AWS} --filters= --instance-ids= --group-ids=`,
    check: aws,
  },
  'aws ecs|eks list-clusters|list-services|list-tasks|describe-services': {
    flags: `${AWS} --cluster= --services= --service-name=`,
    check: aws,
  },
  'aws rds|ecr|dynamodb|sqs|cloudformation describe-db-instances|describe-repositories|list-tables|list-queues|list-stacks':
    { flags: AWS, check: awsList },
  'aws logs describe-log-groups|describe-log-streams|filter-log-events': {
    flags: `${AWS} --log-group-name= --log-group-name-prefix= --filter-pattern= --start-time= --end-time= --limit=`,
    check: aws,
  },
  'aws logs tail': { flags: `${AWS} --since= --follow --filter-pattern= --format=`, check: aws },
  'gcloud projects|auth list': { flags: GCLOUD, check: cloudList },
  // The whole list has the passwords of proxies.
  'gcloud config get-value|get|list project|account': { flags: '', check: noOperands },
  'gcloud logging read': { flags: `${GCLOUD} --freshness= --order=`, check: cloud, hasText: true },
  'gcloud compute|run|container|sql instances|services|clusters list': { flags: GCLOUD, check: cloudList },
  'az account show': { flags: '-o,--output= --query=', check: cloudList },
  'az account|group|vm|aks list': { flags: '-o,--output= --query= -g,--resource-group=', check: cloudList },
};
